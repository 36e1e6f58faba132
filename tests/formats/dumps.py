import re
import subprocess

from tests.support.servers import program


def pg_dump(url, *options):
    """Plain SQL that any client can run: without psql's commands, and the lines that name versions."""
    command = [program("pg_dump"), "--no-owner", "--no-privileges", *options, url]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m)^(--|\\).*\n", "", text)).strip() + "\n"
