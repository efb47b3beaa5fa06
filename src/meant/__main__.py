from meant.cli import main

main()
