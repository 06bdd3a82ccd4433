from nerclust.cli import main

main()
