// Package doctor checks a hub and the members of its Fleets, and says how to mend what it finds. It only reads.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// Level says how much a finding matters.
type Level string

// Only a Fault keeps releases from working.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Fault   Level = "fault"
)

// Finding is the result of one check.
type Finding struct {
	Level Level `json:"level"`
	// Where is "hub", a Fleet as namespace/name, or a member as namespace/fleet/cluster.
	Where string `json:"where"`
	// Message ends with the remedy, unless all is well.
	Message string `json:"message"`
}

// notes gathers the findings about one place.
type notes struct {
	where    string
	findings []Finding
}

func (n *notes) add(level Level, format string, args ...any) {
	n.findings = append(n.findings, Finding{level, n.where, fmt.Sprintf(format, args...)})
}

// read reports whether a read worked. What could not be read is not known to be well, and the notes say so.
func (n *notes) read(what string, err error) bool {
	if err != nil {
		n.add(Warning, "%s was not checked: %v; run this as a fleet admin, from a network that reaches the cluster", what, err)
	}
	return err == nil
}

// sideBySide is how many members are checked at once.
const sideBySide = 32

// Check examines the hub, and the Fleets of a namespace, or of all if it is empty.
func Check(ctx context.Context, hub client.Client, namespace string) ([]Finding, error) {
	all := []*notes{{where: "hub"}}
	var fleets v1alpha1.FleetList
	if err := hub.List(ctx, &fleets, client.InNamespace(namespace)); meta.IsNoMatchError(err) {
		all[0].add(Fault, "Pennant is not installed here; install its chart, or name the hub with --context")
		return all[0].findings, nil
	} else if err != nil {
		return nil, err
	}
	running := checkHub(ctx, hub, all[0])
	if running {
		waitForFleetStatus(ctx, hub, namespace, &fleets)
	} else {
		checkCachedKinds(ctx, hub, all[0])
	}
	checkSpecDecoding(ctx, hub, namespace, all[0])
	if len(fleets.Items) == 0 {
		all[0].add(Warning, "no Fleet was found; create one, or look elsewhere with --namespace or --all-namespaces")
	}
	var checks errgroup.Group
	checks.SetLimit(sideBySide)
	for i := range fleets.Items {
		fleet := &fleets.Items[i]
		about := &notes{where: client.ObjectKeyFromObject(fleet).String()}
		all = append(all, about)
		checkFleet(fleet, about)
		for _, member := range fleet.Status.Clusters {
			about := &notes{where: about.where + "/" + member.Name}
			all = append(all, about)
			if !running {
				about.add(Warning, "its status is out of date while the controller is down; mend the hub first")
				continue
			}
			checks.Go(func() error {
				checkMember(ctx, hub, fleet, member, about)
				return nil
			})
		}
	}
	err := checks.Wait()
	var findings []Finding
	for _, about := range all {
		findings = append(findings, about.findings...)
	}
	return findings, err
}

// statusTimeout is how long the controller may take to report on an edited Fleet, as at the start of an upgrade.
const statusTimeout = 5 * time.Second

// waitForFleetStatus lists the Fleets again until each has a complete status for its generation, for at most statusTimeout.
func waitForFleetStatus(ctx context.Context, hub client.Client, namespace string, fleets *v1alpha1.FleetList) {
	// After a timeout or an error, checkFleet reports the Fleets that are still stale.
	_ = wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, statusTimeout, true, func(ctx context.Context) (bool, error) {
		if !slices.ContainsFunc(fleets.Items, isStatusPending) {
			return true, nil
		}
		var latest v1alpha1.FleetList
		err := hub.List(ctx, &latest, client.InNamespace(namespace))
		if err == nil {
			*fleets = latest
		}
		return false, err
	})
}

func isStatusPending(fleet v1alpha1.Fleet) bool {
	return isStatusStale(&fleet) ||
		slices.ContainsFunc(fleet.Status.Clusters, func(m v1alpha1.Member) bool { return m.Message == v1alpha1.MemberCheckPendingMessage })
}

func isStatusStale(fleet *v1alpha1.Fleet) bool {
	ready := meta.FindStatusCondition(fleet.Status.Conditions, v1alpha1.ReadyCondition)
	return ready == nil || ready.ObservedGeneration != fleet.Generation
}

// checkFleet finds what is wrong with a Fleet, other than with one of its members.
func checkFleet(fleet *v1alpha1.Fleet, n *notes) {
	ready := meta.FindStatusCondition(fleet.Status.Conditions, v1alpha1.ReadyCondition)
	members, current := fleet.Members()
	switch {
	case isStatusStale(fleet):
		n.add(Fault, "no controller has looked at its latest change; check the hub, and that a shard serves its label sharding.pennant.dev/key if it has one")
	case ready.Reason != v1alpha1.ReasonMembersReady && (!current || !slices.ContainsFunc(members, func(m v1alpha1.Member) bool { return !m.Ready })):
		n.add(Fault, "%s", ready.Message)
	}
}
