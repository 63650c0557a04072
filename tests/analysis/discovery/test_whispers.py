import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analysis.discovery.options import Settings
from analysis.discovery.thesaurus import Thesaurus
from analysis.discovery.whispers import Graphs, induce_senses, whisper


def random_graphs(seed, count=6, size=15):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.integers(1, 10**6, (count, size, size)) * (rng.random((count, size, size)) < 0.2), 1)
    return upper + upper.transpose(0, 2, 1)


@given(seed=st.integers(0, 10**6))
def test_labels_equal_those_of_the_plain_algorithm_on_one_graph_at_a_time(seed):
    graphs = random_graphs(seed, count=3)
    for graph, found in zip(graphs, whisper(Graphs.of(graphs), np.random.default_rng(seed)), strict=True):
        rng, labels = np.random.default_rng(seed), np.arange(15)
        for node in (node for _ in range(20) for node in rng.permutation(15)):
            if graph[node].any():
                labels[node] = np.bincount(labels, graph[node]).argmax()
        assert found.tolist() == labels.tolist()


def test_a_word_with_two_groups_of_neighbours_has_two_senses_and_no_stray():
    groups = ["shore", "slope", "hill"], ["firm", "lender", "thrift", "trust"]
    lists = {word: [(other, 0.5) for other in group if other != word] for group in groups for word in group}
    lists["bank"] = [(word, 0.25) for word in ["stray", *groups[0], *groups[1]]]
    senses = induce_senses(Thesaurus.from_lists(lists), Settings())
    assert [cluster.words for cluster in senses["bank"]] == list(groups)
