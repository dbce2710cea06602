package land

import "fmt"

// Straighten rebases a branch that has the base's tip, and also an earlier form of its commits: a base that got
// both would replay both at its next rebase. It comes last, as the checks before it go by the branch's commits.
func (l Lander) Straighten(tip string) error {
	t := l.Tree
	if t.Shared() {
		return nil
	}
	earlier := t.EarlierForms(tip)
	if len(earlier) == 0 {
		return nil
	}
	commits, straight, err := t.Checkout.OwnLine(t.Head, append(earlier, tip)...)
	if err != nil || len(commits) == 0 {
		return err
	}
	if !straight {
		l.Say(fmt.Sprintf("Another branch has been merged into its own, which is therefore not rebased: %s gets the earlier form of its commits back.", t.Base))
		return nil
	}
	was, asSealed := t.Head, t.Sealed != "" && len(t.AfterSeal())+len(t.Rewritten()) == 0
	head, err := t.Checkout.Replay(commits, tip, was)
	if err != nil {
		return fmt.Errorf("rebase its branch on %s: %w", t.Base, err)
	}
	t.Head, t.MergedIn, t.TakenUp = head, head, head
	if asSealed {
		t.MarkSealed()
	}
	l.Say(fmt.Sprintf("Its branch, which was at %.8s, is rebased, so that %s does not get its earlier commits back.", was, t.Base))
	return l.Grove.Save(t)
}
