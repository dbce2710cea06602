package deck

// Paging asks for one page of a list.
type Paging struct {
	Number int // from 1
	Size   int
}

// Bounds gives the first row of the page, and the row after its last. A page that the list lacks stands for the
// nearest one, as a list may shrink while it is open.
func (p Paging) Bounds(total int) (start, end int) {
	last := max(total-1, 0)/p.Size + 1
	start = (min(max(p.Number, 1), last) - 1) * p.Size
	return start, min(start+p.Size, total)
}

// OnPage returns the rows of one page.
func OnPage[T any](rows []T, page Paging) []T {
	start, end := page.Bounds(len(rows))
	return rows[start:end]
}
