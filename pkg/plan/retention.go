package plan

import (
	"encoding/json"
	"slices"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// These limits keep a Release below the schema's limit on commands, and below etcd's on an object's size.
const (
	maxCommands, maxCommandBytes       = 200, 64 << 10
	maxJournalEntries, maxJournalBytes = 300, 192 << 10
	// retainedEntryCount is how many of the newest entries always stay, since a client may be waiting for one.
	retainedEntryCount = 10
)

// CountRemovableCommands returns how many commands to remove from the start of a Release's spec.commands: none within
// the limits, and otherwise the older half, as far as the stored status has answered them.
func CountRemovableCommands(release *v1alpha1.Release) int32 {
	commands := release.Spec.Commands
	if len(commands) <= maxCommands && getEncodedSize(commands) <= maxCommandBytes {
		return 0
	}
	return max(0, min(int32(len(commands)/2), release.Status.HandledCommands-release.Spec.RemovedCommands))
}

// trimJournal drops the oldest entries of commands until the journal is within its limits. Refusals and repetitions had
// no effect and go first, so that a flood of commands does not displace the record of who did what.
func trimJournal(journal []v1alpha1.JournalEntry, handledCommands int32) []v1alpha1.JournalEntry {
	count, size := len(journal), getEncodedSize(journal)
	dropIfOverLimit := func(entry v1alpha1.JournalEntry) bool {
		if entry.Command == 0 || entry.Command > handledCommands-retainedEntryCount || count <= maxJournalEntries && size <= maxJournalBytes {
			return false
		}
		count, size = count-1, size-getEncodedSize(entry)
		return true
	}
	journal = slices.DeleteFunc(journal, func(entry v1alpha1.JournalEntry) bool { return entry.Refused && dropIfOverLimit(entry) })
	seen := map[[2]string]bool{}
	journal = slices.DeleteFunc(journal, func(entry v1alpha1.JournalEntry) bool {
		key := [2]string{entry.User, entry.Message}
		repeated := seen[key]
		seen[key] = true
		return repeated && dropIfOverLimit(entry)
	})
	return slices.DeleteFunc(journal, dropIfOverLimit)
}

func getEncodedSize(value any) int {
	data, _ := json.Marshal(value) // plain data always encodes
	return len(data)
}
