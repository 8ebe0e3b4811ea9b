package main

import "github.com/hopnet-project/hopnet/internal/version"

func main() { version.Print() }
