package study

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Field is a named value: a number, a word, a value of one of the API's enumerations, an Estimate, or nil. Nil and NaN
// mean that there is no value.
type Field struct {
	Name  string
	Value any
}

// Fields are in the order of their columns.
type Fields []Field

// Row is a point of a study, or one of its trials. All of a study's points have the same fields, and so do its trials.
type Row struct{ Parameters, Results Fields }

// Estimate is a value with its standard error, which is NaN if it comes from one trial.
type Estimate struct{ Value, Error float64 }

// Get returns the value of a field, or nil.
func (f Fields) Get(name string) any {
	if at := slices.IndexFunc(f, func(field Field) bool { return field.Name == name }); at >= 0 {
		return f[at].Value
	}
	return nil
}

// Number returns the value of a field, or NaN if that is no number.
func (f Fields) Number(name string) float64 {
	switch value := f.Get(name).(type) {
	case int:
		return float64(value)
	case float64:
		return value
	case Estimate:
		return value.Value
	}
	return math.NaN()
}

// sample is independent observations of the same fields.
type sample []Fields

// column has a field's values, from the observations that have one.
func (s sample) column(name string) (values []float64) {
	for _, observed := range s {
		if value := observed.Number(name); !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	return values
}

func (s sample) mean(name string) Estimate {
	switch values := s.column(name); {
	case len(values) == 0:
		return Estimate{math.NaN(), math.NaN()}
	case len(values) == 1:
		return Estimate{values[0], math.NaN()}
	case slices.Min(values) == slices.Max(values): // rounding must not make up a spread
		return Estimate{values[0], 0}
	default:
		mean, deviation := stat.MeanStdDev(values, nil)
		return Estimate{mean, stat.StdErr(deviation, float64(len(values)))}
	}
}

// means has an Estimate of each named field.
func (s sample) means(names ...string) (means Fields) {
	for _, name := range names {
		means = append(means, Field{name, s.mean(name)})
	}
	return means
}

// averages is means without errors, for runs that share a net and so make one trial.
func (s sample) averages(names ...string) (averages Fields) {
	for _, name := range names {
		averages = append(averages, Field{name, s.mean(name).Value})
	}
	return averages
}

func (s sample) largest(name string) float64 {
	if values := s.column(name); len(values) > 0 {
		return slices.Max(values)
	}
	return math.NaN()
}

// share is an event as a number, so that its mean is how often it happened.
func share(happened bool) float64 {
	if happened {
		return 1
	}
	return 0
}
