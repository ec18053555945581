package forward

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"tabwire/bridge"
	"tabwire/broker/internal/activity"
)

func pauses(patterns []bridge.Pattern, url string) bool {
	return slices.ContainsFunc(patterns, func(pattern bridge.Pattern) bool { return pattern.Type == "" && bridge.MatchWildcard(pattern.URL, url) })
}

func TestEveryPortButTheDirectOnesIsPaused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		direct := []string{"3000", "300", "30000"}[:random.IntN(4)]
		for range random.IntN(3) {
			direct = append(direct, strconv.Itoa(1+random.IntN(lastPort)))
		}
		patterns, ports := patternsWithout(direct), []string{strconv.Itoa(1 + random.IntN(lastPort))}
		for _, port := range direct {
			digit := strconv.Itoa(random.IntN(10))
			ports = append(ports, port, port[:len(port)-1]+digit, (port + digit)[:min(len(port)+1, 5)], port[:max(len(port)-1, 1)])
		}
		for _, port := range ports {
			for _, host := range []string{"http://localhost", "https://app.localhost", "http://127.0.0.1"} {
				if url := fmt.Sprintf("%s:%s/src/main.js", host, port); pauses(patterns, url) == slices.Contains(direct, port) {
					t.Fatalf("with %v direct, %s is judged wrongly", direct, url)
				}
			}
		}
	}
}

func TestWhatIsAlwaysPaused(t *testing.T) {
	patterns := patternsWithout([]string{"3000"})
	for _, url := range []string{"http://localhost/", "https://127.0.0.1/", "http://[::1]:3000/", "http://0.0.0.0:9/", "http://localhost:3000" + activity.PortQuestion + "80"} {
		if !pauses(patterns, url) {
			t.Errorf("%s passes", url)
		}
	}
	if pauses(patterns, "https://example.com:8443/") {
		t.Error("another site's request is paused")
	}
}
