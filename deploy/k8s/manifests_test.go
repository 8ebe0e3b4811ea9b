// Package k8s_test checks the manifests without a cluster.
package k8s_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	networking "k8s.io/api/networking/v1"
	disruption "k8s.io/api/policy/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	security "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// eachVariant renders the base and each overlay, and decodes them strictly: an unknown field is an error.
func eachVariant(t *testing.T, check func(t *testing.T, objects []runtime.Object)) {
	scheme := runtime.NewScheme()
	groups := runtime.NewSchemeBuilder(apps.AddToScheme, core.AddToScheme, networking.AddToScheme, disruption.AddToScheme)
	require.NoError(t, groups.AddToScheme(scheme))
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	disk := filesys.MakeFsOnDisk()
	overlays, err := disk.Glob("overlays/*")
	require.NoError(t, err)
	for _, dir := range append(overlays, "base") {
		t.Run(dir, func(t *testing.T) {
			rendered, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(disk, dir)
			require.NoError(t, err)
			var objects []runtime.Object
			for _, resource := range rendered.Resources() {
				data, err := resource.MarshalJSON()
				require.NoError(t, err)
				object, _, err := decoder.Decode(data, nil, nil)
				require.NoError(t, err, resource.CurId())
				objects = append(objects, object)
			}
			check(t, objects)
		})
	}
}

// all returns the objects of one kind, of which there must be some.
func all[T runtime.Object](t *testing.T, objects []runtime.Object) (found []T) {
	for _, object := range objects {
		if typed, ok := object.(T); ok {
			found = append(found, typed)
		}
	}
	require.NotEmpty(t, found)
	return found
}

func selects(t *testing.T, selector *meta.LabelSelector, set *apps.StatefulSet) bool {
	parsed, err := meta.LabelSelectorAsSelector(selector)
	require.NoError(t, err)
	return parsed.Matches(labels.Set(set.Spec.Template.Labels))
}

func hopnode(set *apps.StatefulSet) core.Container { return set.Spec.Template.Spec.Containers[0] }

func flag(set *apps.StatefulSet, name string) string {
	for _, arg := range hopnode(set).Args {
		if value, ok := strings.CutPrefix(arg, "--"+name+"="); ok {
			return value
		}
	}
	return ""
}

func TestPodsAreRestricted(t *testing.T) {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	require.NoError(t, err)
	restricted := security.LevelVersion{Level: security.LevelRestricted, Version: security.LatestVersion()}
	eachVariant(t, func(t *testing.T, objects []runtime.Object) {
		assert.EqualValues(t, restricted.Level, all[*core.Namespace](t, objects)[0].Labels[security.EnforceLevelLabel])
		for _, set := range all[*apps.StatefulSet](t, objects) {
			pod := set.Spec.Template
			result := policy.AggregateCheckResults(evaluator.EvaluatePod(restricted, &pod.ObjectMeta, &pod.Spec))
			assert.True(t, result.Allowed, "%s: %s", set.Name, result.ForbiddenDetail())
		}
	})
}

func TestFlagsAgreeWithThePod(t *testing.T) {
	eachVariant(t, func(t *testing.T, objects []runtime.Object) {
		for _, set := range all[*apps.StatefulSet](t, objects) {
			container, ports, mounts := hopnode(set), map[string]string{}, map[string]string{}
			for _, port := range container.Ports {
				ports[port.Name] = "0.0.0.0:" + strconv.Itoa(int(port.ContainerPort))
			}
			for port, name := range map[string]string{"grpc": "listen", "gossip": "gossip", "gossip-udp": "gossip", "health": "health", "metrics": "metrics"} {
				assert.Equal(t, flag(set, name), ports[port], port)
			}
			for _, mount := range container.VolumeMounts {
				mounts[mount.Name] = mount.MountPath
			}
			assert.Equal(t, flag(set, "tls-dir"), mounts["tls"])
			if slices.Contains(container.Args, "--coordinator") {
				assert.EqualValues(t, 1, *set.Spec.Replicas)
				assert.Equal(t, mounts[set.Spec.VolumeClaimTemplates[0].Name]+"/data", flag(set, "data-dir"))
			}
			assert.Positive(t, container.Resources.Limits.Memory().Value(), "the memory budget comes from the limit")
		}
	})
}

func TestServicesReachTheirPods(t *testing.T) {
	eachVariant(t, func(t *testing.T, objects []runtime.Object) {
		sets, discovery := all[*apps.StatefulSet](t, objects), map[string]string{}
		for _, service := range all[*core.Service](t, objects) {
			selector := &meta.LabelSelector{MatchLabels: service.Spec.Selector}
			targets := slices.DeleteFunc(slices.Clone(sets), func(set *apps.StatefulSet) bool { return !selects(t, selector, set) })
			require.Len(t, targets, 1, service.Name)
			for _, port := range service.Spec.Ports {
				assert.Contains(t, hopnode(targets[0]).Ports, core.ContainerPort{Name: port.TargetPort.StrVal, ContainerPort: port.Port, Protocol: port.Protocol})
				if service.Spec.ClusterIP == core.ClusterIPNone && service.Spec.PublishNotReadyAddresses && port.Name == "gossip" {
					discovery[service.Name+":"+strconv.Itoa(int(port.Port))] = targets[0].Name
				}
			}
		}
		node := sets[slices.IndexFunc(sets, func(set *apps.StatefulSet) bool { return set.Name == "hopnet-node" })]
		assert.Equal(t, "hopnet-coordinator", discovery[flag(node, "join")])
		assert.True(t, selects(t, all[*disruption.PodDisruptionBudget](t, objects)[0].Spec.Selector, node))
	})
}

func TestNetworkPolicyLetsPeersTalk(t *testing.T) {
	eachVariant(t, func(t *testing.T, objects []runtime.Object) {
		// open lists the ports of a rule if it names the peer's pods.
		open := func(peers []networking.NetworkPolicyPeer, ports []networking.NetworkPolicyPort, peer *apps.StatefulSet) (list []string) {
			if !slices.ContainsFunc(peers, func(p networking.NetworkPolicyPeer) bool { return selects(t, p.PodSelector, peer) }) {
				return nil
			}
			for _, port := range ports {
				protocol := core.ProtocolTCP
				if port.Protocol != nil {
					protocol = *port.Protocol
				}
				list = append(list, string(protocol)+" 0.0.0.0:"+port.Port.String())
			}
			return list
		}
		sets := all[*apps.StatefulSet](t, objects)
		for _, from := range sets {
			for _, to := range sets {
				var in, out []string
				for _, p := range all[*networking.NetworkPolicy](t, objects) {
					for _, rule := range p.Spec.Ingress {
						if selects(t, &p.Spec.PodSelector, to) {
							in = append(in, open(rule.From, rule.Ports, from)...)
						}
					}
					for _, rule := range p.Spec.Egress {
						if selects(t, &p.Spec.PodSelector, from) {
							out = append(out, open(rule.To, rule.Ports, to)...)
						}
					}
				}
				needed := []string{"TCP " + flag(to, "listen"), "TCP " + flag(to, "gossip"), "UDP " + flag(to, "gossip")}
				assert.ElementsMatch(t, needed, in, "into %s from %s", to.Name, from.Name)
				assert.ElementsMatch(t, needed, out, "out of %s to %s", from.Name, to.Name)
			}
		}
	})
}
