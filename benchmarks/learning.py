"""Plays simulated people through the topic rules, beside the plain rule.

The plain rule is "a reaction sets the state of every topic in the message". Both rules meet the
same people and share the chooser, the ban, the rests and the top weight, so only the learning
differs. People give reactions and nothing else. Shares are of the information topics in messages
11 to 60. The last line printed is JSON.

    python benchmarks/learning.py [--people N] [--seed N] [--plain-weight X]
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from random import Random

from core.topics import choice, learning, taste
from core.topics.catalogue import ALWAYS_READY, BUILT_IN
from core.topics.evidence import Evidence

MESSAGES, WARM_UP = 60, 10
START = datetime(2027, 1, 1, tzinfo=UTC)
TOPICS = tuple(name for name, topic in BUILT_IN.items() if topic.kind == "information")
UNWANTED, NEUTRAL, LIKED = -1, 0, 1


@dataclass(frozen=True)
class Population:
    topics: tuple[str, ...] = TOPICS  # those that have something to say
    liked: tuple[int, int] = (2, 3)  # how many topics, at least and at most
    unwanted: tuple[int, int] = (2, 3)
    praise: tuple[float, float] = (0.2, 0.6)  # the chance of a thumbs-up for what they like
    candour: tuple[float, float] = (0.0, 1.0)  # thumbs-down for the unwanted, relative to that
    noise: float = 0.1  # the chance that a reaction is the opposite of what they feel
    never_react: float = 0.1
    change_taste: float = 0.2
    hours_apart: tuple[int, int] = (6, 24)
    judges_the_whole: bool = False  # otherwise, one topic catches their eye


POPULATIONS = {
    "mixed": Population(),
    "judges the whole": Population(judges_the_whole=True),
    "quieter": Population(praise=(0.1, 0.3)),
    "noisier": Population(noise=0.2),
    "only praises": Population(candour=(0, 0)),
    "outspoken": Population(praise=(0.5, 0.9), candour=(0.7, 1)),
    "offline": Population(topics=ALWAYS_READY, liked=(1, 2), unwanted=(1, 1)),
}


class Person:
    def __init__(self, population, seed):
        self.population = population
        self.rng = rng = Random(seed)
        names = rng.sample(population.topics, len(population.topics))
        tastes = [LIKED] * rng.randint(*population.liked)
        tastes += [UNWANTED] * rng.randint(*population.unwanted)
        self.tastes = dict.fromkeys(names, NEUTRAL) | dict(zip(names, tastes, strict=False))
        self.swap = names[0], names[len(tastes) - 1]  # a liked topic and an unwanted one
        self.changes_at = rng.randint(20, 40) if rng.random() < population.change_taste else None
        self.reacts = rng.random() >= population.never_react
        self.praise = rng.uniform(*population.praise) * self.reacts
        self.blame = self.praise * rng.uniform(*population.candour)
        self.gap = timedelta(hours=rng.uniform(*population.hours_apart))

    def read(self, number, topics):
        """Their vote on a message: 1, -1, or mostly 0."""
        if number == self.changes_at:
            for name in self.swap:
                self.tastes[name] *= -1
        eye, urge, slip = self.rng.random(), self.rng.random(), self.rng.random()
        tastes = [self.tastes[name] for name in topics]
        whole = self.population.judges_the_whole
        feeling = sum(tastes) / len(tastes) if whole else tastes[int(eye * len(tastes))]
        if feeling < 0:
            vote = -(urge < self.blame * -feeling)
        else:
            vote = int(urge < self.praise * max(feeling, 0.25))
        return -vote if slip < self.population.noise else vote


def kayley(rows, now):
    return learning.judge([], rows, now)


FRESH = kayley([], START)


def plain(preferred, rows, now):
    last = {name: row for row in rows if row.vote for name in row.topics}
    recent = [row.topics for row in rows if row.signal == "shown"]
    standings = []
    for standing in FRESH:
        state, weight = "normal", 1
        if (row := last.get(standing.name)) and row.vote > 0:
            state, weight = "preferred", preferred
        elif row:
            state = "dislike"
            weight = learning.weigh(learning.Verdict(state, "", row.at), taste.PRIOR, now)
        weight *= learning.rest(standing.name, recent)
        standings.append(replace(standing, state=state, weight=weight))
    return standings


def play(rule, population, seed):
    """What one person was sent under `rule`, counted."""
    person, rng = Person(population, seed), Random(f"choice {seed}")
    rows, tally, seen = [], Counter(people=1), set()
    for number in range(1, MESSAGES + 1):
        now = START + number * person.gap
        standings = rule(rows, now)
        ranked = [each.name for each in choice.rank(standings, rng)]
        topics = [name for name in ranked if name in population.topics]
        topics = topics[: choice.how_many(standings, rng)]
        if not topics:
            continue
        rows.append(Evidence(len(rows) + 1, number, now, "shown", topics, 0))
        if vote := person.read(number, topics):
            rows.append(Evidence(len(rows) + 1, number, now, "reaction", topics, vote))
        if number > WARM_UP:
            tally.update(person.tastes[name] for name in topics)
            tally.update(messages=1, reactions=abs(vote))
            seen.update(topics)
    dislikes = sum(standing.state == "dislike" for standing in rule(rows, now))
    return person.reacts, tally + Counter(variety=len(seen), dislikes=dislikes)


def shares(tally):
    sent = tally[LIKED] + tally[NEUTRAL] + tally[UNWANTED]
    return {
        "unwanted": round(tally[UNWANTED] / sent, 4),
        "liked": round(tally[LIKED] / sent, 4),
        "topics_seen": round(tally["variety"] / tally["people"], 1),
        "reacted_to": round(tally["reactions"] / tally["messages"], 2),
    }


def compare(population, people, seed, plain_weight):
    """Each rule's shares over everyone, and over those who ever react."""
    figures = {}
    for name, rule in {"kayley": kayley, "plain": partial(plain, plain_weight)}.items():
        tallies = {True: Counter(), False: Counter()}
        for number in range(people):
            reacts, tally = play(rule, population, f"{seed} {number}")
            tallies[reacts] += tally
        figures[name] = shares(tallies[True] + tallies[False]) | {
            "unwanted_if_they_react": shares(tallies[True])["unwanted"],
            "dislikes_if_they_never_react": tallies[False]["dislikes"],
        }
    for share in ("unwanted", "unwanted_if_they_react", "liked"):
        figures[f"{share}_ratio"] = round(figures["kayley"][share] / figures["plain"][share], 2)
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--people", type=int, default=200, help="in each population")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument(
        "--plain-weight",
        type=float,
        default=learning.PREFERRED,
        help="of a preferred topic under the plain rule; by default, Kayley's top weight",
    )
    options = parser.parse_args()
    results = {}
    print(f"{'Kayley / plain':<18}{'unwanted':>24}{'liked':>18}{'topics seen':>14}")
    for name, population in POPULATIONS.items():
        results[name] = figures = compare(
            population, options.people, options.seed, options.plain_weight
        )
        ours, theirs = figures["kayley"], figures["plain"]
        print(
            f"{name:<20}{ours['unwanted']:>7.1%} /{theirs['unwanted']:>6.1%}"
            f" = {figures['unwanted_ratio']:.2f}{ours['liked']:>10.1%} /{theirs['liked']:>6.1%}"
            f"{ours['topics_seen']:>8} /{theirs['topics_seen']:>4}"
        )
    print(json.dumps(results))


if __name__ == "__main__":
    main()
