package deck

import "specdeck/core/run"

// Suggest fills in a start form. Asked for nothing in particular, it offers again a stage or a task that stopped short alone.
func (c *Cockpit) Suggest(choice run.Choice) (run.Choice, error) {
	if choice == (run.Choice{Change: choice.Change}) {
		if card, _ := c.readCard(choice.Change); card.Resume.Stage != "" { // the preflight meets any error again
			return card.Resume, nil
		}
	}
	return c.Site.Suggest(choice)
}

// WayOn is the command that takes a change up again after its latest run. It is empty where that has said so itself, or no work is left.
func (d *Deck) WayOn(change string) string {
	card, err := d.Glance().readCard(change)
	q, queueErr := d.Queue()
	if err != nil || queueErr != nil || card.Run == nil || !card.Run.StoppedShort() || card.Hitch() != nil || q.Holds(change) {
		return ""
	}
	return unfinishedOf(card, q.byChange()[change], q, nil).Command()
}
