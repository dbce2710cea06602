package queue

import (
	"cmp"
	"os"

	"specdeck/core/repo"
	"specdeck/core/run"
	"specdeck/core/store"
)

func queuerAt(site run.Site) (store.Queuer, error) {
	_, err := site.Checkout.GiveMark()
	return store.Queuer{Name: nameOf(site.Checkout), Dir: site.Checkout.Dir}, err
}

func nameOf(c repo.Checkout) string { return c.Name() + c.Mark() }

// locate returns where a checkout is now, or "" if it is gone. One that has been moved is found only from within.
func locate(site run.Site, queuer store.Queuer) string {
	if _, err := os.Stat(site.Checkout.Dir); err == nil && queuer.Name == nameOf(site.Checkout) {
		return site.Checkout.Dir
	}
	if other, there := site.Sibling(queuer.Dir); there && nameOf(other) == queuer.Name {
		return other.Dir
	}
	return ""
}

// workplace returns the folder of the first checkout that has entries left, or "".
func workplace(site run.Site, q store.Queue) string {
	gone := map[store.Queuer]bool{}
	for _, e := range q.Entries {
		if e.State.Ended() || gone[e.Checkout] {
			continue
		}
		if dir := locate(site, e.Checkout); dir != "" {
			return dir
		}
		gone[e.Checkout] = true
	}
	return ""
}

// Workdir is where the queue's process must work, as it takes documents and settings from there.
func Workdir(site run.Site, q store.Queue) string {
	return cmp.Or(workplace(site, q), site.Checkout.Dir)
}
