"""Builds a graph in NetworkX, and finds its paths and communities."""

import networkx

graph = networkx.barabasi_albert_graph(12000, 4, seed=1)
for a, b, edge in graph.edges(data=True):
    edge["weight"] = (a * b) % 17 + 1
print([max(networkx.single_source_dijkstra_path_length(graph, n).values()) for n in range(3)])
print(networkx.minimum_spanning_tree(graph).size(), sum(networkx.triangles(graph).values()))
