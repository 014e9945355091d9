from keptword.cli.app import main

main()
