module github.com/hopnet-project/hopnet

go 1.27.0
