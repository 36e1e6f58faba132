"""Messages on their way into either store and out of it."""

from abc import abstractmethod

from sagadsl.core.status import Status
from sagadsl.store import sealing
from sagadsl.store.records import Delivery, Envelope, Message
from sagadsl.store.surveying import SurveyingStore


class MessagingStore(SurveyingStore):
    @abstractmethod
    def _accept(self, envelope: Envelope) -> tuple[Delivery, Status | None]:
        """Do what `send` says, with a value that is as it is to be stored."""

    def send(self, envelope: Envelope) -> tuple[Delivery, Status | None]:
        if (keys := self.keys) is not None:
            if (header := self.header(envelope.id)) is None:
                return Delivery.UNKNOWN, None
            self.prepare_to_seal()
            name = sealing.message_name(header.uid, envelope.name, envelope.key)
            envelope = envelope._replace(value=keys.seal(envelope.value, name), sealed_for=header.uid)
        delivery, status = self._accept(envelope)
        if delivery is Delivery.REFUSED and self._repeats_a_forgotten_one(envelope):
            return Delivery.REPEAT, status
        return delivery, status

    def _repeats_a_forgotten_one(self, envelope: Envelope) -> bool:
        if envelope.key is None:
            return False
        sql = "SELECT 1 FROM saga_messages JOIN saga_transactions USING (uid) WHERE id = ? AND key = ?"
        return bool(self._read(sql, envelope.id, sealing.forgotten_key(envelope.id, envelope.key)))

    def _stored_messages(self, uid: str, after: int) -> list[tuple[Message, str]]:
        """Each with the name that its value is sealed under, if it is. A forgotten one has no value."""
        rows = self._read(
            """SELECT number, name, key, value, at FROM saga_messages
               WHERE uid = ? AND number > ? AND value <> '' ORDER BY 1""",
            uid,
            after,
        )
        return [(one, sealing.message_name(uid, one.name, one.key)) for one in map(Message._make, rows)]

    def messages(self, uid: str, after: int = 0) -> list[Message]:
        return [
            message._replace(value=sealing.shown(self.keys, message.value, name))
            for message, name in self._stored_messages(uid, after)
        ]

    def open_messages(self, uid: str, after: int, must_be_sealed: bool) -> list[Message]:
        return [
            message._replace(value=sealing.open_message(self.keys, name, message.value, must_be_sealed))
            for message, name in self._stored_messages(uid, after)
        ]
