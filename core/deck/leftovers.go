package deck

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"specdeck/core/plan"
)

// sweepInterval is also how long a leftover must have lain still: a checkout or a copy may be half-way through a folder.
const sweepInterval = 10 * time.Second

func (c *Cockpit) leftovers() (all []plan.Leftover, err error) {
	archived, archiveErr := c.archived()
	sources, err := c.sources()
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if leftover, is := plan.LeftoverOf(sources[name].Change.Change, archived); is && sources[name].site.Tree == nil {
			all = append(all, leftover)
		}
	}
	return all, cmp.Or(archiveErr, err)
}

// isLeftover reports whether a card stands for what an archive has left behind.
func (c *Cockpit) isLeftover(card Card) bool {
	archived, _ := c.archived() // its own page says why it cannot be listed
	return card.Tree == nil && plan.LeftBehind(card.Change, archived)
}

func (c *Cockpit) keepSweeping(ctx context.Context) {
	for tick := time.Tick(sweepInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			c.sweep()
		}
	}
}

// sweep clears what the archive has left behind, once that has lain still for a while.
func (c *Cockpit) sweep() {
	leftovers, _ := c.leftovers() // every page says why the workspace cannot be read
	for _, l := range leftovers {
		if l.Clearable() && time.Since(l.Modified) >= sweepInterval {
			pen, err := c.pen()
			if err == nil {
				err = pen.Clear(l.Name)
			}
			if err != nil {
				slog.Error("cannot clear a leftover", "folder", l.Dir, "cause", err)
			}
		}
	}
}
