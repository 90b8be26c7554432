from gnnviz.cli import main

main()
