package main

import (
	"context"
	"flag"
	"strconv"
	"time"

	"github.com/redis/rueidis"
	"github.com/redis/rueidis/rueidislock"
)

var (
	keyMajority = flag.Int("key-majority", 1, "rueidislock: KeyMajority")
	noLoop      = flag.Bool("no-loop", true, "rueidislock: NoLoopTracking, for Redis 7.0.5 or later")
	flushDelay  = flag.Duration("flush-delay", 0, "rueidislock: MaxFlushDelay")
	shareClient = flag.Bool("share-client", false, "rueidislock: debit on the lock's own connection")
)

type rueidisStore struct {
	client rueidis.Client
	locks  rueidislock.Locker
}

func openRueidislock(url string, lease time.Duration) (store, error) {
	options, err := rueidis.ParseURL(url)
	if err != nil {
		return nil, err
	}
	options.MaxFlushDelay = *flushDelay
	options.PipelineMultiplex = -1 // One connection makes the longest pipelines.
	locks, err := rueidislock.NewLocker(rueidislock.LockerOption{
		ClientOption:   options,
		KeyMajority:    int32(*keyMajority),
		NoLoopTracking: *noLoop,
		KeyValidity:    lease,
		TryNextAfter:   30 * time.Second, // The time limit of one try, which a busy machine must not hit.
	})
	if err != nil {
		return nil, err
	}
	if *shareClient {
		return &rueidisStore{locks.Client(), locks}, nil
	}
	options.DisableCache = true
	client, err := rueidis.NewClient(options)
	return &rueidisStore{client, locks}, err
}

func (s *rueidisStore) lock(ctx context.Context, kmcode string) (func(), error) {
	_, unlock, err := s.locks.WithContext(ctx, kmcode)
	return unlock, err
}

func (s *rueidisStore) balance(ctx context.Context, kmcode string) (int64, error) {
	return s.client.Do(ctx, s.client.B().Get().Key(kmcode).Build()).AsInt64()
}

func (s *rueidisStore) record(ctx context.Context, paid payment) error {
	command := s.client.B
	replies := s.client.DoMulti(ctx,
		command().Multi().Build(),
		command().Set().Key(paid.kmcode).Value(paid.balance).Build(),
		command().Hincrby().Key(paid.budgetKey).Field("paid").Increment(paid.jine).Build(),
		command().Xadd().Key(paid.ledgerKey).Id("*").FieldValue().
			FieldValue("id", paid.id).
			FieldValue("jine", strconv.FormatInt(paid.jine, 10)).
			FieldValue("balance", paid.balance).
			FieldValue("variant", *lockName).
			FieldValue("node", node).Build(),
		command().Exec().Build())
	results, err := replies[len(replies)-1].ToArray()
	for _, result := range results {
		if refusal := result.Error(); refusal != nil {
			return refusal
		}
	}
	return err
}
