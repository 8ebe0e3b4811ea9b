package main

// Steps that several cases share. The net that a timed command uses is always called "net".
const (
	create  = "create-net net --replace "
	hebb    = create + "--rule hebb "
	wide    = hebb + "--neurons 101/20011/200003 --random 5/211;"
	many    = "patterns.npy 5/1009/10007 101/1009;"
	full    = hebb + "--neurons 101/1009 --random 5/503/5003;"
	glass   = "glass.npy 101/1901/6011;" + create + "--weights glass.npy;"
	normal  = "normal.npy 101/1201/3803;" + create + "--weights normal.npy;"
	sparse  = "graph.mtx 101/10007/100003 7;" + create + "--weights graph.mtx;"
	middle  = hebb + "--neurons 101/1009 --random 5/31;"
	letters = "stack.idx 5/101/1009 29; create-net net stack.idx --replace --rule exponential;"
)

// Beginnings of timed commands.
const (
	probe  = "recall net --stored --flip 0.1 --first 3/67 "
	quench = "recall net --runs 3/67 --sweeps 11 "
	flow   = "evolve net --runs 3/11 --steps 41 --tolerance 0 "
	heat   = "recall net --runs 3 --temperature 300 "
	tour   = "uniform.txt 11/61/131 2; solve tsp uniform.txt --runs 11 --steps 1001 --tolerance 0 --method "
	once   = " --runs 1 --steps 1"
)

// readsPatterns uses energy, which does less beside the reading than create-net does.
func readsPatterns(name, file, counts, width string) surveyCase {
	return surveyCase{"read patterns, " + name, "patterns", file + " " + counts + " " + width + ";" + hebb + "--neurons 3721 --random 1; energy net " + file}
}

func readsPicture(kind string) surveyCase {
	file := "picture." + kind
	return surveyCase{"read picture, " + kind, "pixels", file + " 67/1501/4751; create-net net " + file + " --replace --rule hebb --size 61x47"}
}

func readsEdges(problem, kind string) surveyCase {
	return surveyCase{"read " + problem + ", " + kind, "edges", "graph." + kind + " 101/2003/20011 41; solve " + problem + " graph." + kind + once}
}

func schedule(name, flags string) surveyCase {
	return surveyCase{"recall factored, " + name, "neurons", wide + probe + "--schedule " + name + flags}
}

func demo(example string) surveyCase { return surveyCase{"demo " + example, "", "demo " + example} }

var surveyCases = []surveyCase{
	{"net random", "neurons", hebb + "--neurons 101/10007/100003 --random 5/1009"},
	{"net overloaded", "patterns", hebb + "--neurons 101 --random 5/2003/20011"},
	{"net gaussian", "neurons²", create + "--neurons 101/1901/6011 --gaussian"},
	{"net weights", "neurons²", "normal.npy 101/1201/3803;" + create + "--weights normal.npy"},
	{"net perturbed", "neurons²", "glass.npy 101/1009/3191;" + create + "--weights glass.npy; create-net copy --replace --from net --perturb 0.3"},
	{"net diluted", "neurons²", glass + "create-net copy --replace --from net --dilute 0.9"},
	{"net store", "patterns", full + "patterns.npy 1 101/1009; store net patterns.npy"},
	{"net forget", "patterns", full + "forget net 1..2/1..53/1..503"},
	{"net describe", "patterns", "patterns.npy 5/5003/50021 11; create-net net patterns.npy --replace --rule auto; describe-net net --patterns"},
	{"net delete", "neurons²", glass + "delete-net net"},
	{"net list", "nets", "nets 3/31/311; list-nets"},
	{"net status", "nets", "nets 3/31/311; status"},
	{"net certs", "", "certs certs"},
	{"energy factored", "states", "patterns.npy 5/3001/30011 101/4099;" + hebb + "--neurons 101/4099 --random 5/211; energy net patterns.npy"},
	{"energy dense", "neurons²", glass + "patterns.npy 3/1009 101/1901/6011; energy net patterns.npy"},
	{"export patterns, npy", "neurons", hebb + "--neurons 101/20011/200003 --random 5/503; export-net net --patterns-out x.npy"},
	{"export patterns, csv", "neurons", hebb + "--neurons 101/10007/100003 --random 5/211; export-net net --patterns-out x.csv"},
	{"export factored weights, npy", "neurons²", hebb + "--neurons 101/1201/3803 --random 5/101; export-net net --weights-out w.npy"},
	{"export dense weights, npy", "neurons²", normal + "export-net net --weights-out w.npy"},
	{"export dense weights, csv", "neurons²", "normal.npy 101/503/1597;" + create + "--weights normal.npy; export-net net --weights-out w.csv"},

	{"rule hebb, dense", "neurons²", hebb + "--neurons 101/1901/6011 --random 5/211 --layout dense"},
	{"rule auto, random", "neurons", "patterns.npy 5/211 101/10007/100003; create-net net patterns.npy --replace --rule auto"},
	{"rule auto, scribbles", "patterns", "scribbles.npy 5/1009/10007; create-net net scribbles.npy --replace --rule auto"},
	{"rule storkey", "neurons²", create + "--neurons 101/701/2213 --random 5/101 --rule storkey"},
	{"rule projection", "neurons", create + "--neurons 101/10007/100003 --random 5/211 --rule projection"},
	{"rule projection, full", "neurons³", create + "--neurons 101/1009/2179 --random 5/503/1087 --rule projection"},
	{"rule exponential", "patterns", many + "create-net net patterns.npy --replace --rule exponential"},
	{"rule dong", "neurons²", create + "--neurons 11/101/317 --random 5 --rule dong --steps 5003"},

	schedule("sequential", ""), schedule("shuffled", ""), schedule("random", ""), schedule("synchronous", ""), schedule("partial", ""),
	schedule("stale", " --delay 1 --partitions 2"), schedule("free", " --partitions 2"),
	{"recall factored, hot", "neurons", wide + "recall net --runs 3/7 --sweeps 11 --temperature 10007"},
	{"recall factored, many probes", "runs", middle + "recall net --stored --flip 0.1 --runs 1/101/1009"},
	{"recall factored, binary", "neurons", hebb + "--neurons 101/20011/200003 --random 5/211 --units binary;" + probe + "--sweeps 3"},
	{"recall factored, known", "neurons", wide + "patterns.npy 1 101/20011/200003;" + probe + "--known patterns.npy"},
	{"recall factored, input", "neurons", wide + "uniform.npy 1 101/20011/200003;" + probe + "--external-input uniform.npy"},
	{"recall dense, sequential", "neurons²", glass + quench},
	{"recall dense, shuffled", "neurons²", glass + quench + "--schedule shuffled"},
	{"recall dense, synchronous", "neurons²", glass + quench + "--schedule synchronous"},
	{"recall dense, float32", "neurons²", normal + quench},
	{"recall sparse, sequential", "neurons", sparse + quench},
	{"recall sparse, shuffled", "neurons", sparse + "recall net --runs 3/19 --sweeps 11 --schedule shuffled"},
	{"recall sparse, synchronous", "neurons", sparse + quench + "--schedule synchronous"},
	{"recall storkey", "neurons²", create + "--neurons 101/701/2213 --random 5/67 --rule storkey; recall net --stored --flip 0.1 --runs 1/11"},
	{"recall projection", "neurons", create + "--neurons 101/4001/40009 --random 5/211 --rule projection;" + probe},
	{"recall exponential", "patterns", create + "--neurons 101/1009 --random 5/3001/30011 --rule exponential; recall net --stored --flip 0.1 --first 3/503"},

	{"evolve dense, tanh", "neurons²", normal + flow + "--activation tanh"},
	{"evolve dense, int8", "neurons²", glass + flow},
	{"evolve dense, delay", "neurons²", "normal.npy 101/809/2557;" + create + "--weights normal.npy;" + flow + "--delay 3"},
	{"evolve sparse, sigmoid", "neurons", sparse + flow + "--activation sigmoid"},
	{"evolve sparse, noise", "neurons", sparse + flow + "--temperature 0.5"},
	{"evolve factored, clip", "neurons", hebb + "--neurons 101/5003/50021 --random 5/211;" + flow + "--activation clip"},
	{"stability dense", "neurons²", "normal.npy 101/809/2557;" + create + "--weights normal.npy; stability net"},
	{"stability sparse", "neurons", sparse + "stability net"},
	{"stability factored", "neurons", hebb + "--neurons 101/5003/50021 --random 5/211; stability net"},
	{"stability simulated", "neurons²", create + "--neurons 31/401/1277 --gaussian; stability net --simulate --steps 201"},

	{"solve tsp, auto", "cities³", "uniform.txt 7/19/41 2; solve tsp uniform.txt"},
	{"solve tsp, hopfield-tank", "cities³", tour + "hopfield-tank"},
	{"solve tsp, penalty", "cities³", tour + "penalty"},
	{"solve tsp, park", "cities³", tour + "park"},
	{"solve queens", "squares", "solve queens 7/97/307 --runs 11 --steps 1001 --tolerance 0"},
	{"solve one-hot", "neurons", "solve one-hot 11/997/9973 --runs 67 --steps 1001 --tolerance 0"},
	{"solve assign", "costs", "uniform.npy 7/151/479; solve assign uniform.npy --runs 11 --steps 1001"},
	{"solve adc, triangular", "values", "solve adc 1..3/1..3001/1..30011 --bits 15"},
	{"solve adc, symmetric", "values", "solve adc 1..3/1..809/1..8089 --bits 13 --method symmetric"},
	{"solve mis, auto", "vertices", "graph.dimacs 101/5003/50021 7; solve mis graph.dimacs --runs 67 --steps 211"},
	{"solve mis, triangular", "vertices", "graph.dimacs 101/2003/20011 7; solve mis graph.dimacs --method triangular --runs 67"},
	{"solve mis, complement", "vertices²", "graph.dimacs 31/307/971 7; solve mis graph.dimacs --complement --runs 67 --steps 211"},
	{"solve maxcut", "vertices", "graph.gset 101/5003/50021 7; solve maxcut graph.gset --runs 67 --steps 211"},
	{"solve qubo", "variables", "graph.qbsolv 101/5003/50021 7; solve qubo graph.qbsolv --runs 67 --steps 211"},
	{"solve ising", "spins²", "normal.npy 31/211/673; solve ising normal.npy --runs 67 --steps 211"},

	{"study capacity", "neurons²", "study capacity --neurons 101/5003/15823 --loads 0.05,0.1 --trials 3/11"},
	{"study parallel", "neurons", hebb + "--neurons 101/1009/10007 --random 5/31; study parallel net --trials 3/11 --timings 1"},
	{"study phase", "neurons", "study phase --neurons 101/2003/20011 --loads 0 --temperatures 0.5,1.1 --trials 3"},
	{"study asymmetry", "neurons²", "study asymmetry --neurons 31/211/673 --symmetries 0,1 --gains 2 --trials 3 --steps 201"},
	{"study asymmetry, discrete", "trials", "study asymmetry --discrete --neurons 17 --symmetries 0,1 --trials 3/31/311"},
	{"study asymmetry, memory", "neurons²", hebb + "--neurons 101/503/1597 --random 5/31; study asymmetry net --perturbations 0.5,1 --trials 3"},

	readsPatterns("npy", "patterns.npy", "5/5003/50021", "3721"),
	readsPatterns("Fortran npy", "fortran.npy", "5/2003/20011", "3721"),
	readsPatterns("gzip", "gzipped.npy.gz", "5/1009/10007", "3721"),
	readsPatterns("npz", "archive.npz", "5/3001/30011", "3721"),
	readsPatterns("csv", "patterns.csv", "5/503/5003", "3721"),
	readsPatterns("packed text", "packed.txt", "5/2003/20011", "3721"),
	readsPatterns("drawing", "drawn.txt", "5/503/5003", "61"),
	readsPatterns("idx", "stack.idx", "5/2003/20011", "61"),
	readsPatterns("folder", "folder", "5/211/2111", "61"),
	{"read labels", "patterns", many + "labels.txt 5/1009/10007; create-net net patterns.npy --replace --rule exponential --labels labels.txt"},
	readsPicture("png"), readsPicture("jpg"), readsPicture("gif"), readsPicture("bmp"), readsPicture("tiff"), readsPicture("pgm"),
	{"read weights, csv", "neurons²", "normal.csv 101/503/1597;" + create + "--weights normal.csv"},
	{"read weights, Matrix Market", "edges", "graph.mtx 101/2003/20011 41;" + create + "--weights graph.mtx"},
	{"read weights, named edges", "edges", "graph.named 101/2003/20011 41;" + create + "--weights graph.named"},
	readsEdges("maxcut", "gset"), readsEdges("mis", "dimacs"), readsEdges("qubo", "sparse"), readsEdges("qubo", "orlib"),
	readsEdges("qubo", "qbsolv"), readsEdges("ising", "dimod"),
	{"read tsp, coordinates", "cities²", "cities.tsp 11/307/971; solve tsp cities.tsp --method penalty" + once},
	{"read tsp, distances", "cities²", "distances.tsp 11/307/971; solve tsp distances.tsp --method penalty" + once},

	{"write states, for people", "runs", letters + "recall net --stored --flip 0.1 --runs 1/19 --json=false"},
	{"write states, csv", "neurons", wide + probe + "--out out.csv"},
	{"write states, pictures", "runs", letters + "recall net --stored --out-dir out"},
	{"write trace", "sweeps", middle + heat + "--sweeps 3/101/1009 --trace trace.csv"},
	{"write record", "sweeps", middle + heat + "--sweeps 3/301/3001 --record record.csv"},
	{"write explanation", "", hebb + "--neurons 7 --random 2; recall net --stored --flip 0.2 --explain --json=false"},

	{"plot recall, sheet", "runs", letters + "recall net --stored --flip 0.1 --plot sheet.png"},
	{"plot recall, gif", "sweeps", "stack.idx 5 11/61; create-net net stack.idx --replace --rule hebb;" + heat + "--sweeps 3/11/113 --plot film.gif"},
	{"plot recall, svg", "sweeps", middle + heat + "--sweeps 3/301/3001 --plot curves.svg"},
	{"plot recall, png", "sweeps", middle + heat + "--sweeps 3/301/3001 --plot curves.png --curves"},
	{"plot evolve, svg", "neurons", wide + "evolve net --runs 3 --steps 11 --plot v.svg"},
	{"plot evolve, png", "steps", middle + "evolve net --runs 3 --steps 11/307/3067 --tolerance 0 --plot v.png"},
	{"plot dong", "steps", create + "--neurons 7/31 --random 3 --rule dong --steps 301/3001/30011 --plot weights.svg"},
	{"plot tour", "cities³", "cities.tsp 11/149/317; solve tsp cities.tsp --plot tour.svg" + once},
	{"plot board", "squares", "solve queens 5/11/35 --runs 3 --plot board.png"},
	{"plot codes", "values", "solve adc 1..3/1..1009/1..10007 --bits 15 --plot codes.svg"},
	{"plot anneal", "vertices", "graph.gset 101/5003/50021 7; solve maxcut graph.gset --runs 3 --steps 11 --plot cut.svg"},
	{"plot capacity", "", "study capacity --neurons 31 --trials 2 --plot study.svg"},
	{"plot parallel", "", hebb + "--neurons 31 --random 3; study parallel net --trials 2 --timings 1 --plot study.svg"},
	{"plot phase", "", "study phase --neurons 31 --trials 2 --burn-in 3 --sweeps 7 --plot study.svg"},
	{"plot asymmetry", "", "study asymmetry --neurons 7 --trials 1 --steps 11 --plot study.png"},

	demo("letters"), demo("three"), demo("five"), demo("four"), demo("one"), demo("cities"), demo("queens"), demo("dong"),
}
