// Demo makes the demo's workspace and prints its folder, so that a script can train it with no terminal.
package main

import (
	"fmt"
	"log"

	"ddro/engine"
)

func main() {
	dir, err := engine.Demo()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dir)
}
