package history

import (
	"sync"
	"time"

	"specdeck/core/repo"
)

// firstPatience is how long a page waits for the first reading. Only that one may lack the memo, and find the disk cold.
const firstPatience = time.Second

// firstReading goes on in the background.
type firstReading struct {
	once  sync.Once
	ended chan struct{}
}

func (f *firstReading) over() bool {
	select {
	case <-f.ended:
		return true
	default:
		return false
	}
}

// ReadSoon returns the history of the user's checkout. Where git takes long over the first reading, it returns
// a record that is still Reading, and calls announce once there is a better one.
func (c *Chronicle) ReadSoon(checkout repo.Checkout, announce func()) *Record {
	c.first.once.Do(func() {
		go func() {
			c.readCommitted(checkout)
			close(c.first.ended)
		}()
		select {
		case <-c.first.ended:
		case <-time.After(firstPatience):
			go func() {
				<-c.first.ended
				announce()
			}()
		}
	})
	if !c.first.over() {
		return &Record{Gap: Reading, chronicle: c, checkout: checkout, dir: checkout.Dir}
	}
	r := c.readCommitted(checkout)
	if r.head != "" {
		r.readWorkingCopy(checkout)
	}
	return r
}

// Outdated reports whether the record stood in for a first reading that has since ended.
func (r *Record) Outdated() bool { return r.Gap == Reading && r.chronicle.first.over() }
