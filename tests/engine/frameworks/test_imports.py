ORDER = """
@step
def charge(): ...

@charge.compensate
def refund():
    note("refund")

with saga.transaction() as tx:
    charge()
    tx.abort()
"""


def test_no_framework_is_loaded_that_the_application_has_not_imported(scripts):
    printed = scripts.run(ORDER, "print(*sys.modules)")
    assert not {"asgiref", "billiard", "django", "gevent", "rq", "sqlalchemy", "trio"} & set(printed.split())


def test_sqlalchemys_core_does_not_bring_in_its_orm(scripts):
    assert scripts.run("import sqlalchemy", ORDER, "print('sqlalchemy.orm' in sys.modules)") == "False\n"


def test_django_may_be_imported_without_settings(scripts):
    scripts.run("import django.db", ORDER)
    assert scripts.ledger == ["refund"]
