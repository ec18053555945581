package outline

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// What a character costs, in twelfths of a token. These slightly overestimate common tokenizers.
const (
	wholeToken  = 12
	letterCost  = 3
	markCost    = 8
	costPerByte = 4
)

// outlineTokens leaves room, within round figures, for the line that names the page.
func outlineTokens(budget api.Budget) int {
	switch budget {
	case api.BudgetQuick:
		return 600
	case api.BudgetDeep:
		return 8000
	default:
		return 1800
	}
}

// ContentTokens is the budget of a reading, which is allowed more than an outline.
func ContentTokens(budget api.Budget) int {
	switch budget {
	case api.BudgetQuick:
		return 1000
	case api.BudgetDeep:
		return 16000
	default:
		return 4000
	}
}

// Within returns as much of text's start as fits a number of tokens, in whole lines where it can.
func Within(text string, tokens int) string {
	left := tokens * wholeToken
	for at, char := range text {
		switch {
		case char >= utf8.RuneSelf:
			left -= costPerByte * utf8.RuneLen(char)
		case char == ' ' || unicode.IsLetter(char):
			left -= letterCost
		default:
			left -= markCost
		}
		if left >= 0 {
			continue
		}
		if end := strings.LastIndexByte(text[:at], '\n'); end > at/2 {
			return text[:end]
		}
		return text[:at]
	}
	return text
}

// Spill returns text as it is if it fits. Otherwise, or if file.Path asks for it, the whole goes into
// a file on the agent's machine; the start is returned too unless the file was asked for.
func Spill(c *page.Call, text string, tokens int, file api.FileInfo) (start, path string, err error) {
	if file.Path == "" {
		if start = Within(text, tokens); len(start) == len(text) {
			return text, "", nil
		}
	}
	path, err = c.Files.Send(file, []byte(text+"\n"))
	return start, path, err
}
