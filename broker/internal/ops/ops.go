// Package ops lists what each operation does. Each folder below is one domain.
package ops

import (
	"slices"

	"tabwire/broker/internal/ops/access"
	"tabwire/broker/internal/ops/act"
	"tabwire/broker/internal/ops/audit"
	"tabwire/broker/internal/ops/baseline"
	"tabwire/broker/internal/ops/batch"
	"tabwire/broker/internal/ops/console"
	"tabwire/broker/internal/ops/dialog"
	"tabwire/broker/internal/ops/download"
	"tabwire/broker/internal/ops/emulate"
	"tabwire/broker/internal/ops/eval"
	"tabwire/broker/internal/ops/inspect"
	"tabwire/broker/internal/ops/menus"
	"tabwire/broker/internal/ops/navigate"
	"tabwire/broker/internal/ops/network"
	"tabwire/broker/internal/ops/patch"
	"tabwire/broker/internal/ops/read"
	"tabwire/broker/internal/ops/record"
	"tabwire/broker/internal/ops/screenshot"
	"tabwire/broker/internal/ops/snapshot"
	"tabwire/broker/internal/ops/status"
	"tabwire/broker/internal/ops/storage"
	"tabwire/broker/internal/ops/tabs"
	"tabwire/broker/internal/ops/userscript"
	"tabwire/broker/internal/ops/video"
	"tabwire/broker/internal/ops/wait"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/secrets"
)

// Handlers is every handler that needs nothing but its call and the stored secrets.
func Handlers(stored *secrets.Store) []page.Handler {
	return slices.Concat(
		access.Handlers(),
		snapshot.Handlers(),
		read.Handlers(),
		network.Handlers(),
		console.Handlers(),
		screenshot.Handlers(),
		storage.Handlers(),
		emulate.Handlers(),
		inspect.Handlers(),
		menus.Handlers(),
		patch.Handlers(),
		userscript.Handlers(),
		baseline.Handlers(),
		eval.Handlers(),
		batch.Handlers(),
		tabs.Handlers(),
		status.Handlers(),
		navigate.Handlers(),
		wait.Handlers(),
		download.Handlers(),
		dialog.Handlers(),
		act.Handlers(stored),
		audit.Handlers(),
		record.Handlers(),
		video.Handlers(),
	)
}
