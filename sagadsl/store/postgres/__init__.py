"""The store for many machines. Only `schema` can be imported without psycopg."""
