package zk_test

import (
	"context"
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

func sendInvoices(context.Context, int64) {}
