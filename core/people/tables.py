"""People and their accounts."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import JSON
from sqlmodel import AutoString, Field, SQLModel

from core.config import Frequency, Research, Trust
from core.protocol import Chat
from core.store.rows import Row, owner


class Person(Row, table=True):
    name: str
    created_at: datetime
    home: str  # the account whose direct chat she writes to: where they last spoke
    is_owner: bool = False
    started: bool = False  # they have seen /start, and may be written to
    blocked: bool = False
    epoch: int = 0  # goes up when something is forgotten, which voids work in flight

    timezone: str | None = None
    place: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    country: str | None = None  # ISO 3166-1 alpha-2
    quiet_hours: str = "22:00-08:00"
    curiosity: int = 1
    frequency: Frequency = Field(default="normal", sa_type=AutoString)
    trust: Trust = Field(default="observe", sa_type=AutoString)
    research: Research = Field(default="local", sa_type=AutoString)
    tone: str | None = None
    language: str | None = None  # set by /language
    seen_language: str | None = None  # the platform's locale, then what they write
    calendar_url: str | None = Field(default=None, repr=False)
    feeds: list[str] = Field(default_factory=list, sa_type=JSON, repr=False)

    pace: str = "{}"  # the gate's own record, as JSON
    wake_at: datetime | None = Field(default=None, index=True)  # when a tick next looks at them
    away_until: datetime | None = None
    gentle_until: datetime | None = None  # nothing playful until then

    conversations: int = 0
    conversation_began_at: datetime | None = None
    last_message_at: datetime | None = None
    told: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # when she last gave a notice

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone or "UTC")

    @property
    def chat(self) -> Chat:
        return direct_chat(self.home)

    @property
    def writes_in(self) -> str:
        return self.language or self.seen_language or "en"


class Account(SQLModel, table=True):
    key: str = Field(primary_key=True)  # "telegram:123"
    person_id: int = owner()
    name: str
    cursor: str | None = None  # the last message accepted in its direct chat

    # What she awaits from this account's next message or button, such as "answer 12".
    awaiting: str | None = None
    awaiting_until: datetime | None = None


def direct_chat(account_key: str) -> Chat:
    platform, _, user_id = account_key.partition(":")
    return Chat(platform=platform, id=user_id)
