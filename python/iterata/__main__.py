"""`python -m iterata` is the command `iterata`."""

from iterata.cli import main

if __name__ == "__main__":
    main()
