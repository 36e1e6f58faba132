"""The command that serves the dashboard."""

from typing import Any

import click

from sagadsl.cli.running import log_actions
from sagadsl.cli.target import Target, with_target


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8642, show_default=True)
@click.option(
    "--token",
    envvar="SAGADSL_DASHBOARD_TOKEN",
    help="What a browser must present.  [default: SAGADSL_DASHBOARD_TOKEN, else a random one]",
)
@click.option("--no-token", is_flag=True, help="Let in whoever can reach the port.")
@click.option(
    "--allow-host", "hosts", metavar="NAME", multiple=True, help="A name to answer to, such as a proxy's."
)
@click.option("--trace-url", metavar="URL", help="Where a trace id links to: http://HOST/trace/{trace_id}.")
@with_target
def dashboard(target: Target, token: str | None, no_token: bool, **options: Any) -> None:
    """Serve the dashboard."""
    if no_token and token is not None:
        raise click.UsageError("--no-token does not go with --token or SAGADSL_DASHBOARD_TOKEN.")
    try:
        from sagadsl.dashboard import serve

        store = target.open()
        log_actions()
        serve(store, token=token, require_token=not no_token, **options)
    except ImportError as error:
        raise click.ClickException(
            f"The dashboard cannot start ({error}). Install sagadsl with the extra `dashboard`."
        ) from None
