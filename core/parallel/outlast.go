package parallel

import (
	"context"
	"time"
)

// Outlast returns a context that ends some time after ctx, for work that a stop should not cut halfway.
func Outlast(ctx context.Context, by time.Duration) context.Context {
	late, cancel := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(by, cancel) })
	return late
}
