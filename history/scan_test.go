package history

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/lockpick/lockpick/recipes"
)

const (
	first  = `{"time":5,"process":0,"type":"invoke","f":"acquire","key":"K","mode":"read"}`
	second = `{"time":9,"process":"nemesis","type":"info","f":"start","error":"a } \" ;"}`

	firstEDN  = `{:time 5, :process 0, :type :invoke, :f :acquire, :key "K", :mode :read, :index 0}`
	secondEDN = `{:time 9, :process :nemesis, :type :info, :f :start, :error "a } \" ;", :value nil}`
)

// spellings are all the same two events.
var spellings = map[string]string{
	"JSON lines":      first + "\n" + second + "\n",
	"no last newline": first + "\n" + second,
	"CRLF and blanks": "\r\n" + first + "\r\n \r\n" + second + "\r\n\r\n",
	"BOM":             "\ufeff" + first + "\n" + second,
	"UTF-16":          "\xff\xfe" + strings.Join(strings.Split(first+"\n"+second, ""), "\x00") + "\x00",
	"letter case": `{"Time":5,"PROCESS":0,"type":"Invoke","F":"ACQUIRE","key":"K","mode":"Read"}` + "\n" +
		strings.Replace(second, "nemesis", "Nemesis", 1),
	"Jepsen's keys":   strings.Replace(first, "{", `{"index":0,"node":"n1",`, 1) + "\n" + second,
	"JSON array":      "[" + strings.Replace(first, "{", `{"debug":{"a":[1]},`, 1) + "," + second + "]",
	"indented array":  "[\n " + strings.ReplaceAll(first, ",", ",\n  ") + ",\n " + second + "\n]\n",
	"EDN lines":       firstEDN + "\n" + secondEDN + "\n",
	"EDN vector":      "; a comment {\n[" + firstEDN + "\n" + secondEDN + "]",
	"EDN list":        "(" + firstEDN + " " + secondEDN + ")",
	"EDN records":     "#jepsen.history.Op" + firstEDN + "\n#jepsen.history.Op " + secondEDN,
	"EDN's odd keys":  strings.Replace(firstEDN, "{", `{:debug {[1] #{:a}, :c \}} ; }`+"\n :at #x.Y{:z 1.5} ", 1) + secondEDN,
	"EDN letter case": strings.Replace(firstEDN, ":f :acquire", ":F :Acquire", 1) + secondEDN,
}

const header = `{"process":"runner","type":"info","f":"begin","header":`

// mistakes map a second line to what is said of it.
var mistakes = map[string]string{
	`{"process":0,"type":"ok","f":"acquire","tokn":1}`:   `unknown field "tokn"`,
	`{"process":0,"type":"ok","f":"acquire","colour":1}`: `unknown field "colour"`,
	`{:process 0 :type :ok :f :acquire :kye 1}`:          `unknown field "kye": is it "key"?`,
	`{"process":0,"type":"ok","f":"aquire"}`:             `unknown call "aquire": is it "acquire"?`,
	`{"process":0,"type":"done","f":"acquire"}`:          `"type" is "done"`,
	`{"process":0,"type":"ok","f":"check"}`:              `true or false`,
	`{"process":0,"type":"ok","f":"read","mode":"r"}`:    `"mode" is "r"`,
	`{"process":0,"type":"ok","f":"read","time":"1"}`:    `"time" cannot be this string`,
	`{"process":0,"type":"ok","f":"read","time":1.5}`:    `"time" is 1.5, but must be a whole number`,
	`{"process":0,"type":7,"f":"read"}`:                  `"type" cannot be this number`,
	`{"process":-1,"type":"ok","f":"read"}`:              `process is -1`,
	`{"type":"ok","f":"acquire"}`:                        `no "process"`,
	`{"process":0,"type":"ok"}`:                          `no "f"`,
	`{"process":"runner","type":"info","f":"begin"}`:     `must have a "header"`,
	header + `{"version":3,"novel":1}}`:                  `format version 3`,
	header + `{"leese":1}}`:                              `unknown field "leese"`,
	header + `{"kind":"mutx"}}`:                          `"kind" is "mutx"`,
	header + `{"promises":["fare"]}}`:                    `"promises" is "fare"`,
	header + `{"lease":-1}}`:                             `negative`,
	`{"process":0,"type":"ok"`:                           `never closed`,
	`{"process":0,,}`:                                    `invalid character`,
	`{:process}`:                                         `neither JSON nor EDN`,
	`hello`:                                              `found 'h'`,
	`[`:                                                  `found '['`,
	`{"value":` + strings.Repeat("[", MaxNesting):        `nests deeper`,
}

func scan(text string) (events []Event, err error) {
	err = Scan("h", strings.NewReader(text), func(e Event) error {
		events = append(events, e)
		return nil
	})
	return events, err
}

func TestSpellings(t *testing.T) {
	want := []Event{
		{Time: 5, Type: Invoke, F: Acquire, Key: "K", Mode: recipes.Read},
		{Time: 9, Process: Nemesis, Type: Info, F: "start", Error: `a } " ;`},
	}
	for name, text := range spellings {
		if got, err := scan(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestErrorsOfAnyShape(t *testing.T) {
	for _, text := range []string{
		`{:process 0 :type :fail :f :release :key 3 :error [:gone "lease"]}`,
		`[{"process":0,"type":"fail","f":"release","key":3,"error":["gone","lease"]}]`,
	} {
		if got, err := scan(text); err != nil || got[0].Error != `["gone","lease"]` || got[0].Key != "3" {
			t.Errorf("%s: %+v, %v", text, got, err)
		}
	}
}

func TestMistakes(t *testing.T) {
	check := func(text, where, want string) {
		t.Helper()
		_, err := scan(text)
		if err == nil || errors.Is(err, ErrCutShort) || !strings.HasPrefix(err.Error(), where) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s\ngot %v, want %s%s", text, err, where, want)
		}
	}
	for line, want := range mistakes {
		check(first+"\n"+line+"\n"+second+"\n", "h:2: ", want)
	}
	check(`{"text":"`+strings.Repeat("x", MaxEventSize)+`"}`, "h:1: ", "limit")
	check("["+header+`{"permit":2}}]`, "h:1: event 1: ", `unknown field "permit"`)
	check("["+first+",{}]", "h:1: event 2: ", `no "process"`)
	check("["+first+"]\n"+first, "h:2: ", "more after")
}

func TestCutAnywhere(t *testing.T) {
	for _, name := range []string{"no last newline", "JSON array", "EDN list", "EDN records"} {
		text := spellings[name]
		for n := 1; n < len(text); n++ {
			between := !strings.ContainsAny(text[:1], "[(") && (text[n] == '\n' || text[n-1] == '\n')
			if _, err := scan(text[:n]); between != (err == nil) || err != nil && !errors.Is(err, ErrCutShort) {
				t.Fatalf("%s: %v", text[:n], err)
			}
		}
	}
}

func TestZerosAfterACrash(t *testing.T) {
	for _, tail := range []string{"\n", "\n" + second[:30]} {
		if events, err := scan(first + tail + strings.Repeat("\x00", 4096)); len(events) != 1 || !errors.Is(err, ErrCutShort) {
			t.Errorf("%d events, and %v", len(events), err)
		}
	}
	if _, err := scan(first + "\n\x00\x00" + second); err == nil || errors.Is(err, ErrCutShort) {
		t.Errorf("a hole in the middle gives %v", err)
	}
}

func TestOrderAndLinesHoldAcrossBatches(t *testing.T) {
	want := make([]Event, 20*batchEvents+7)
	for i := range want {
		want[i] = Event{Time: time.Duration(i), Process: Process(i % 5), Type: Invoke, F: Acquire, Text: strings.Repeat("\\", i%3)}
	}
	got, err := scan(write(t, want) + "{}")
	if !reflect.DeepEqual(got, want) || err == nil || !strings.HasPrefix(err.Error(), fmt.Sprintf("h:%d: ", len(want)+1)) {
		t.Errorf("%d of %d events, and %v", len(got), len(want), err)
	}
}

func TestOtherErrorsComeThrough(t *testing.T) {
	trouble := errors.New("trouble")
	if err := Scan("h", strings.NewReader("\n"+first), func(Event) error { return trouble }); !errors.Is(err, trouble) || err.Error() != "h:2: trouble" {
		t.Error(err)
	}
	failing := io.MultiReader(strings.NewReader(first[:20]), iotest.ErrReader(trouble))
	if err := Scan("h", failing, func(Event) error { return nil }); !errors.Is(err, trouble) {
		t.Error(err)
	}
}

func write(t *testing.T, events []Event) string {
	var file bytes.Buffer
	w := NewWriter(&file)
	for _, e := range events {
		if err := w.Write(e); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestWriteThenScan(t *testing.T) {
	want := []Event{
		{Process: Runner, Type: Info, F: Begin, Header: &Header{Version: Version, Kind: recipes.Mutex, Clients: []string{"A"}}},
		{Time: 1, Process: 3, Type: Invoke, F: Acquire, Timeout: new(time.Duration(0)), Again: true, Probe: true},
		{Time: 2, Process: 3, Type: Info, F: Acquire, Error: "one\ntwo -> \"é\"", Panic: true},
		{Time: 3, Process: Nemesis, Type: OK, F: Expire, Fault: 1, Victim: new(Process(0)), Session: 2},
		{Time: 4, Type: OK, F: Check, Value: False},
	}
	if got, err := scan(write(t, want)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%+v, %v", got, err)
	}
}

// FuzzScan looks for input that crashes the reader, or that it accepts and cannot read back.
func FuzzScan(f *testing.F) {
	for _, text := range spellings {
		f.Add(text)
	}
	for text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		events, err := scan(text)
		if err != nil && !strings.HasPrefix(err.Error(), "h:") {
			t.Fatalf("no file and line in %v", err)
		}
		if again, err := scan(write(t, events)); err != nil || len(again) != len(events) {
			t.Fatalf("%d of %d events read back: %v", len(again), len(events), err)
		}
	})
}
