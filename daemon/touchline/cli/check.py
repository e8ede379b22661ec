"""`touchline check`"""

import click


@click.command()
def check() -> None:
    """Test a bot against the protocol."""
