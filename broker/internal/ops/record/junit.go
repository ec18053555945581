package record

import (
	"encoding/xml"
	"fmt"
	"time"

	"tabwire/broker/api"
)

type junitFailure struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
	Skipped *struct{}     `xml:"skipped"`
}

type junitSuite struct {
	Name      string      `xml:"name,attr"`
	Tests     int         `xml:"tests,attr"`
	Failures  int         `xml:"failures,attr"`
	Errors    int         `xml:"errors,attr"`
	Skipped   int         `xml:"skipped,attr"`
	Time      string      `xml:"time,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
}

// junit has a test case for each run.
func junit(name string, began time.Time, result api.ReplayResult) []byte {
	seconds := func(length time.Duration) string { return fmt.Sprintf("%.3f", length.Seconds()) }
	tally := result.Tally()
	suite := junitSuite{
		Name: name, Tests: len(result.Runs), Failures: tally[api.RunFailed], Skipped: tally[api.RunSkipped],
		Time: seconds(time.Since(began)), Timestamp: began.UTC().Format("2006-01-02T15:04:05"),
	}
	for _, run := range result.Runs {
		each := junitCase{Name: name, Class: name, Time: seconds(time.Duration(run.MS) * time.Millisecond)}
		if run.Row != 0 {
			each.Name = fmt.Sprint("line ", run.Row)
		}
		switch run.State {
		case api.RunFailed:
			each.Failure = &junitFailure{string(run.Error.Code), api.Printable(run.Error.Message), api.Printable(run.Error.Message)}
		case api.RunSkipped:
			each.Skipped = &struct{}{}
		}
		suite.Cases = append(suite.Cases, each)
	}
	encoded, _ := xml.MarshalIndent(struct { // Strings and numbers always marshal.
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	return append([]byte(xml.Header), append(encoded, '\n')...)
}
