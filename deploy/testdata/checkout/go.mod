module github.com/hopnet-project/hopnet

go 1.26.0
