calls = []


class Service:
    def __getattr__(self, action):
        return lambda *arguments: calls.append(action)


stock = carrier = mail = Service()

# page: class Order

assert Order().run().status == "completed"
assert calls == ["hold", "ship", "send_receipt", "sell"]
