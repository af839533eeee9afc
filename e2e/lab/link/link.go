// Package link is a TCP proxy on loopback that a test can freeze or slow down.
package link

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Link forwards connections to one address.
type Link struct {
	listener net.Listener
	delay    atomic.Int64

	mu     sync.Mutex
	thawed chan struct{} // open while frozen
	// session ends at Disconnect, and every connection with it.
	session    context.Context
	endSession context.CancelFunc
}

// Open forwards from a free loopback port to target until ctx ends.
func Open(ctx context.Context, target string) (*Link, error) {
	return Forward(ctx, "127.0.0.1:0", func() (net.Conn, error) { return net.Dial("tcp", target) })
}

// Forward listens on address until ctx ends, and forwards each connection to one that dial opens.
func Forward(ctx context.Context, address string, dial func() (net.Conn, error)) (*Link, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	l := &Link{listener: listener}
	l.Reconnect()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go l.forward(ctx, near, dial)
		}
	}()
	return l, nil
}

// Address is the host:port to connect to.
func (l *Link) Address() string { return l.listener.Addr().String() }

// Freeze holds back every byte until Thaw. Connections stay open and new ones are accepted, as with a hung server.
func (l *Link) Freeze() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.thawed == nil {
		l.thawed = make(chan struct{})
	}
}

// Thaw lets the bytes that were held back, and all later ones, through.
func (l *Link) Thaw() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.thawed != nil {
		close(l.thawed)
		l.thawed = nil
	}
}

// Disconnect closes every connection, and each new one until Reconnect, as with a server that has stopped.
func (l *Link) Disconnect() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endSession()
}

// Reconnect forwards new connections again.
func (l *Link) Reconnect() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.session == nil || l.session.Err() != nil {
		l.session, l.endSession = context.WithCancel(context.Background())
	}
}

// Delay makes bytes take this long in each direction.
func (l *Link) Delay(d time.Duration) { l.delay.Store(int64(d)) }

func (l *Link) forward(ctx context.Context, near net.Conn, dial func() (net.Conn, error)) {
	defer near.Close()
	l.mu.Lock()
	session := l.session
	l.mu.Unlock()
	if session.Err() != nil {
		return
	}
	far, err := dial()
	if err != nil {
		return
	}
	defer far.Close()
	ctx, hangUp := context.WithCancel(ctx)
	defer context.AfterFunc(session, hangUp)()
	go func() { l.carry(ctx, far, near); hangUp() }()
	go func() { l.carry(ctx, near, far); hangUp() }()
	<-ctx.Done()
}

type packet struct {
	data []byte
	due  time.Time
}

// carry reads ahead of what it writes, so that a delay adds latency and does not limit throughput.
func (l *Link) carry(ctx context.Context, to io.Writer, from io.Reader) {
	packets := make(chan packet, 256)
	go func() {
		defer close(packets)
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			select {
			case packets <- packet{append([]byte(nil), buffer[:n]...), time.Now().Add(time.Duration(l.delay.Load()))}:
			case <-ctx.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()
	for p := range packets {
		time.Sleep(time.Until(p.due))
		l.mu.Lock()
		thawed := l.thawed
		l.mu.Unlock()
		if thawed != nil {
			select {
			case <-thawed:
			case <-ctx.Done():
				return
			}
		}
		if _, err := to.Write(p.data); err != nil {
			return
		}
	}
}
