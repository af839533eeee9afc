// Command tool prints the path of each pinned tool that it is given, or of them all, building those that are missing.
// With -lab, it does so for the tools that a lab runs.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/pennant-cd/pennant/e2e/lab/tools"
)

func main() {
	labOnly := flag.Bool("lab", false, "select the tools that a lab runs")
	flag.Parse()
	names := flag.Args()
	if *labOnly {
		names = tools.LabTools
	} else if len(names) == 0 {
		names = tools.Names()
	}
	paths, err := tools.Build(context.Background(), names...)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	for _, name := range names {
		fmt.Println(paths[name])
	}
}
