"""Keys as people paste them, and where they must never show."""

import sys
import traceback
from base64 import b64encode, urlsafe_b64decode

import pytest

import sagadsl
from sagadsl import Unloadable, UsageError, ops
from sagadsl.engine.configuration import settings
from sagadsl.values import encryption
from tests.privacy import app
from tests.privacy.app import NEW, OLD, SECRET

RAW = urlsafe_b64decode(NEW)
BOTH = repr(encryption.parse([NEW, OLD], ""))


@pytest.mark.parametrize(
    "form",
    [
        "{0},{1}",
        " {0} , {1}, \n",
        "{0}\r\n{1}\r\n",
        '"{0},{1}"',
        "'{0}', '{1}'",
        '["{0}", "{1}"]',
        "b'{0}',b'{1}'",
        "\ufeff{0};\u00a0\u201c{1}\u201d",
        "{0},{1},{0}",
    ],
)
def test_what_surrounds_a_key_is_ignored(form, monkeypatch):
    monkeypatch.setenv("SAGADSL_KEYS", text := form.format(NEW, OLD))
    assert repr(settings.active().keyring()) == BOTH
    for given in (text, text.encode(), text.split(",")):
        sagadsl.configure(keys=given)
        assert repr(settings.active().keys) == BOTH


def test_a_key_has_several_spellings():
    for key in (NEW.rstrip("="), b64encode(RAW).decode(), RAW.hex(), RAW.hex().upper(), RAW):
        assert repr(encryption.parse([key, OLD], "")) == BOTH


def test_a_key_may_begin_or_end_with_the_letter_of_a_bytes_literal():
    key = "b" * 43
    assert repr(encryption.parse(f"'{key}'", "")) == repr(encryption.parse(key + "=", ""))


@pytest.mark.parametrize("empty", ["", " \n", '""'])
def test_an_empty_variable_is_no_key(empty, monkeypatch):
    monkeypatch.setenv("SAGADSL_KEYS", empty)
    assert settings.active().keyring() is None


def with_variables(error):
    """An error as a tracker shows it, from the library's frames on."""
    shown = traceback.TracebackException(type(error), error, error.__traceback__.tb_next, capture_locals=True)
    return "".join(shown.format())


MISTAKES = {
    "cut short": ([OLD, NEW[:30]], "Entry 2 of keys= is not a key"),
    "with its name": (f"SAGADSL_KEYS={NEW}", "sagadsl keygen"),
    "a password": (["correct-horse-battery-staple-123"], "32 random bytes"),
    "an unset variable": ([None], "NoneType in place of a key"),
    "an empty variable": ([""], "is empty"),
    "in no order": ({NEW, OLD}, "takes a list"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_refused_without_showing_a_key(mistake, keyed):
    before = settings.active()
    with pytest.raises(UsageError, match=MISTAKES[mistake][1]) as raised:
        sagadsl.configure(keys=MISTAKES[mistake][0])
    assert NEW[:20] not in with_variables(raised.value) and OLD[:20] not in with_variables(raised.value)
    assert settings.active() is before


def test_another_settings_mistake_shows_no_key():
    with pytest.raises(UsageError, match="lease") as raised:
        sagadsl.configure(keys=[NEW], lease="long")
    assert NEW[:20] not in with_variables(raised.value)


def test_a_mistake_in_the_variable_stops_everything_before_it_is_written(monkeypatch, cli, sqlite_store):
    app.complete("clear", "bob")
    monkeypatch.setenv("SAGADSL_KEYS", f"{OLD},{NEW[:30]}")
    with pytest.raises(UsageError, match="Entry 2 of SAGADSL_KEYS") as raised:
        app.complete("order")
    assert NEW[:20] not in with_variables(raised.value) + cli.error("list", exit=2)
    assert SECRET not in app.everything_in(sqlite_store)


def test_settings_and_errors_show_only_a_keys_id(keyed):
    app.complete("order")
    sagadsl.configure(keys=[NEW])
    with pytest.raises(Unloadable, match=encryption.parse(OLD, "").id) as raised:
        sagadsl.saga.handle("order").result()
    shown = repr(settings.active()) + with_variables(raised.value)
    assert NEW[:20] not in shown and repr(RAW)[2:20] not in shown


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "cryptography.exceptions", None)
    with pytest.raises(UsageError, match="extra `encryption`"):
        sagadsl.configure(keys=[NEW])


def test_keygen_prints_a_new_key_and_nothing_else(cli):
    keys = [cli("keygen").stdout, cli("keygen").stdout, cli.json("keygen")["key"]]
    assert len({encryption.parse(key, "").id for key in keys}) == 3


def test_one_value_opens_only_under_its_name():
    keys = encryption.parse(NEW, "")
    sealed = encryption.seal(keys, '"text"', "here")
    assert "text" not in sealed and encryption.unseal(keys, sealed, "here") == '"text"'
    for other_keys, name in ((keys, "there"), (None, "here"), (encryption.parse(OLD, ""), "here")):
        with pytest.raises(Unloadable):
            encryption.unseal(other_keys, sealed, name)
    assert encryption.unseal(keys, encryption.seal(None, "1", "here"), "here") == "1"


@pytest.mark.slow
@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_child_gets_the_keys_but_not_by_its_command_line_or_environment(method, scripts, sqlite_store):
    (scripts.folder / "key").write_text(NEW)
    scripts.write(
        "program",
        f"""
        from kit import *
        from tests.privacy import app

        def work():
            app.complete("order")
            print(sys.orig_argv, os.environ)

        if __name__ == "__main__":
            configure(keys=open("key").read())
            child = multiprocessing.get_context({method!r}).Process(target=work)
            child.start()
            assert join(child) == [0]
        """,
    )
    assert NEW[:20] not in scripts.run(arguments=["program.py"])
    assert SECRET not in app.everything_in(sqlite_store)
    sagadsl.configure(keys=[NEW])
    assert SECRET in ops.get("order").steps[0].result
