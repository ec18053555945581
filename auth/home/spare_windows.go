package home

// Spares is empty on Windows, where a profile can always be written.
func Spares() []string { return nil }

func orSpare(usual string) string { return usual }
