from sagadsl import Saga, saga, step


@saga
class Order(Saga):
    @step
    def charge(self):
        return "receipt for alice@example.org"


Order().run("order-17", labels={"customer": "c-17"}, store="shop.db")
