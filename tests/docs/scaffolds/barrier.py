import sqlite3

db = sqlite3.connect("stock.db")
db.executescript("CREATE TABLE stock (free); INSERT INTO stock VALUES (5)")

# page: def hold

hold("a"), hold("a")  # A repeat.
release("b"), hold("b")  # An undo that overtakes its step.
assert db.execute("SELECT free FROM stock").fetchone() == (4,)
