package zk_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/lockpick/lockpick/recipes/zk"
)

func ExampleMutex() {
	ctx := context.Background()
	client, err := zk.Connect(ctx, []string{"zk1:2181", "zk2:2181", "zk3:2181"}, 10*time.Second)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = client.Close() }()

	mutex := client.Mutex("/locks/invoices")
	hold, err := mutex.Acquire(ctx)
	if err != nil {
		log.Print(err)
		return
	}
	// The work stops if the lock is lost, and the database refuses it if it comes too late.
	sendInvoices(hold.Context(), hold.Token())
	if err := mutex.Release(ctx); err != nil {
		log.Print(err)
	}
}

func ExampleRWMutex() {
	var client *zk.Client // from Connect
	ctx := context.Background()
	prices := client.RWMutex("/locks/prices")

	if _, err := prices.Writer().Acquire(ctx); err != nil {
		return
	}
	// Downgrade: other readers may come in, but no writer gets between our write and our read.
	read, err := prices.Reader().Acquire(ctx)
	_ = prices.Writer().Release(ctx)
	if err != nil {
		return
	}
	sendInvoices(read.Context(), read.Token())
	_ = prices.Reader().Release(ctx)
}

func ExampleLatch() {
	var client *zk.Client // from Connect
	ctx := context.Background()
	latch := client.Latch("/elections/billing", "host-7", func(leading bool) { fmt.Println("leading:", leading) })
	latch.Start()
	defer func() { _ = latch.Close(ctx) }()

	for {
		hold, err := latch.Await(ctx)
		if err != nil {
			return
		}
		sendInvoices(hold.Context(), hold.Token())
		<-hold.Lost()
	}
}

func ExampleHold_Revoked() {
	var mutex *zk.Mutex // another client calls Revoke on its own Mutex for the same path
	ctx := context.Background()
	hold, err := mutex.Acquire(ctx)
	if err != nil {
		return
	}
	defer func() { _ = mutex.Release(ctx) }()

	for {
		select {
		case <-hold.Revoked():
			return
		case <-hold.Lost():
			return
		case <-time.After(time.Minute):
			sendInvoices(hold.Context(), hold.Token())
		}
	}
}

func ExampleSemaphore() {
	var client *zk.Client // from Connect
	ctx := context.Background()
	permit, err := client.Semaphore("/limits/exports", 3).Acquire(ctx)
	if err != nil {
		return
	}
	defer func() { _ = permit.Release(ctx) }()
	fmt.Println("one of at most three, while", permit.Valid())
}

func ExampleMultiLock() {
	var client *zk.Client // from Connect
	ctx := context.Background()
	// A transfer the other way lists the accounts the other way round, and cannot deadlock with this one.
	accounts := client.MultiLock("/accounts/bob", "/accounts/alice")
	hold, err := accounts.Acquire(ctx)
	if err != nil {
		return
	}
	defer func() { _ = accounts.Release(ctx) }()
	sendInvoices(hold.Context(), hold.Token())
}

func ExampleSelector() {
	var client *zk.Client // from Connect
	selector := client.Selector("/elections/billing", "host-7", func(ctx context.Context, hold *zk.Hold) (again bool) {
		sendInvoices(ctx, hold.Token())
		return true
	})
	selector.Start()
	defer func() { _ = selector.Close(context.Background()) }()
}

func ExampleCounter() {
	var client *zk.Client // from Connect
	switch number, err := client.Counter("/counters/invoices").Add(context.Background(), 1); {
	case errors.Is(err, zk.ErrUnknown):
		fmt.Println("a number may have been used up")
	case err != nil:
		fmt.Println("nothing was added:", err)
	default:
		fmt.Println("invoice", number)
	}
}

func ExampleRegistry() {
	var client *zk.Client // from Connect
	ctx := context.Background()
	registry := client.Registry("/services")
	registration, err := registry.Register(ctx, zk.Instance{Name: "billing", ID: "host-7", Address: "10.0.0.7", Port: 8080})
	if err != nil {
		return
	}
	defer func() { _ = registration.Close(ctx) }()

	for instances, err := range registry.Watch(ctx, "mail") {
		if err != nil {
			return
		}
		fmt.Println(len(instances), "mail servers")
	}
}

func sendInvoices(context.Context, int64) {}
