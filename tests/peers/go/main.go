// The benchmark's two peers in Go: the article's service on net/http, locked by redsync or by
// rueidislock. A claim waits for its lock, and sends the commands of service/redis/debit_plain.c.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync/atomic"
	"time"
)

var (
	redisURL  = flag.String("redis", "", "redis://HOST:PORT")
	lockName  = flag.String("lock", "", "redsync or rueidislock")
	port      = flag.Int("port", 0, "0 is any free one")
	leaseMs   = flag.Int("lease-ms", 30000, "the lock's lease, 1 or more")
	gcPercent = flag.Int("gc-percent", 400, "as GOGC")
	threads   = flag.Int("threads", 0, "as GOMAXPROCS; 0 is one for each core")

	errInsufficient = errors.New("剩余费用不足")

	node     = "go-" + strconv.Itoa(os.Getpid())
	payments atomic.Int64
)

type claim struct {
	Kmcode string `json:"kmcode"`
	Jine   int64  `json:"jine"`
}

type payment struct {
	kmcode, budgetKey, ledgerKey string
	jine                         int64
	id, balance                  string
}

// A store is one Redis client and the lock that is built on it.
type store interface {
	lock(ctx context.Context, kmcode string) (unlock func(), err error)
	balance(ctx context.Context, kmcode string) (int64, error)
	record(ctx context.Context, paid payment) error
}

func pay(ctx context.Context, budgets store, asked claim) error {
	unlock, err := budgets.lock(ctx, asked.Kmcode)
	if err != nil {
		return err
	}
	defer unlock()

	balance, err := budgets.balance(ctx, asked.Kmcode)
	if err != nil {
		return err
	}
	if balance < asked.Jine {
		return errInsufficient
	}
	return budgets.record(ctx, payment{
		kmcode:    asked.Kmcode,
		budgetKey: "budget:{" + asked.Kmcode + "}",
		ledgerKey: "ledger:{" + asked.Kmcode + "}",
		jine:      asked.Jine,
		id:        node + "-" + strconv.FormatInt(payments.Add(1), 10),
		balance:   strconv.FormatInt(balance-asked.Jine, 10),
	})
}

func reimburse(budgets store) http.HandlerFunc {
	return func(reply http.ResponseWriter, request *http.Request) {
		var asked claim
		if json.NewDecoder(request.Body).Decode(&asked) != nil || asked.Kmcode == "" || asked.Jine < 1 {
			http.Error(reply, "a claim needs a kmcode, and a jine of 1 or more", http.StatusBadRequest)
			return
		}
		// Not the request's context: one that can be cancelled costs both clients time.
		switch err := pay(context.Background(), budgets, asked); {
		case err == nil:
			reply.Header().Set("Content-Type", "text/plain; charset=utf-8")
			io.WriteString(reply, "报销成功")
		case errors.Is(err, errInsufficient):
			http.Error(reply, err.Error(), http.StatusUnprocessableEntity)
		default:
			http.Error(reply, err.Error(), http.StatusInternalServerError)
		}
	}
}

func main() {
	flag.Parse()
	open := map[string]func(url string, lease time.Duration) (store, error){
		"redsync":     openRedsync,
		"rueidislock": openRueidislock,
	}[*lockName]
	if open == nil || *redisURL == "" || *leaseMs < 1 {
		flag.Usage()
		os.Exit(2)
	}
	debug.SetGCPercent(*gcPercent)
	runtime.GOMAXPROCS(*threads)

	budgets, err := open(*redisURL, time.Duration(*leaseMs)*time.Millisecond)
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(*port))
	if err != nil {
		log.Fatal(err)
	}
	http.Handle("POST /reimbursement", reimburse(budgets))
	fmt.Printf("listening on http://%s\n", listener.Addr())
	log.Fatal(http.Serve(listener, nil))
}
