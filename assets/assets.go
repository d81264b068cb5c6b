// Package assets holds the files that are built into the program.
package assets

import "embed"

// Presets holds presets/<name>.toml. Each gives every setting.
//
//go:embed presets/*.toml
var Presets embed.FS

// Demo holds the demo's collection under demo/, in BEIR's layout.
//
//go:embed demo/*.jsonl demo/qrels
var Demo embed.FS
