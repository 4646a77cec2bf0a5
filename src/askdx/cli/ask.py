"""`askdx ask`: an interview in the terminal."""


def ask() -> None:
    """Be interviewed in the terminal. This is the default command."""
    raise NotImplementedError
