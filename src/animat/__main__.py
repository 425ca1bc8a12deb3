from animat.cli import main

main()
