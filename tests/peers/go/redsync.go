package main

import (
	"context"
	"flag"
	"math"
	"math/rand/v2"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"
)

var (
	poolSize     = flag.Int("pool", 64, "redsync: connections")
	autoPipeline = flag.Bool("auto-pipeline", true, "redsync: let single commands share round trips")
	retryDelay   = flag.Duration("retry-delay", 10*time.Millisecond, "redsync: the longest pause between tries")
)

type redsyncStore struct {
	client  redis.UniversalClient
	locks   *redsync.Redsync
	options []redsync.Option
}

func openRedsync(url string, lease time.Duration) (store, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		return nil, err
	}
	options.PoolSize = *poolSize
	pooled := redis.NewClient(options)
	var client redis.UniversalClient = pooled
	if *autoPipeline {
		if client, err = pooled.AutoPipeline(); err != nil {
			return nil, err
		}
	}
	return &redsyncStore{client, redsync.New(goredis.NewPool(client)), []redsync.Option{
		redsync.WithExpiry(lease),
		redsync.WithTries(math.MaxInt),
		redsync.WithRetryDelayFunc(func(int) time.Duration { return rand.N(*retryDelay + 1) }),
	}}, nil
}

func (s *redsyncStore) lock(ctx context.Context, kmcode string) (func(), error) {
	mutex := s.locks.NewMutex("lock:"+kmcode, s.options...)
	return func() { mutex.UnlockContext(ctx) }, mutex.LockContext(ctx)
}

func (s *redsyncStore) balance(ctx context.Context, kmcode string) (int64, error) {
	return s.client.Get(ctx, kmcode).Int64()
}

func (s *redsyncStore) record(ctx context.Context, paid payment) error {
	_, err := s.client.TxPipelined(ctx, func(multi redis.Pipeliner) error {
		multi.Set(ctx, paid.kmcode, paid.balance, 0)
		multi.HIncrBy(ctx, paid.budgetKey, "paid", paid.jine)
		multi.XAdd(ctx, &redis.XAddArgs{Stream: paid.ledgerKey, Values: []any{
			"id", paid.id, "jine", paid.jine, "balance", paid.balance, "variant", *lockName, "node", node,
		}})
		return nil
	})
	return err
}
