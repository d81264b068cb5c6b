// Command ddro trains, searches, explains and tunes generative retrievers, in a terminal.
package main

import (
	"os"

	"ddro/app/cli"
)

func main() { os.Exit(cli.Main()) }
