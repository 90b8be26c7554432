"""Watch a plain PyTorch Geometric model train. Start ``gnnviz``, run this, and open the run that it names.

Only the lines that mention ``gnnviz`` or ``recorder`` are not ordinary PyG.
"""

import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric.data import Data
from torch_geometric.nn import GATv2Conv, TransformerConv
from torch_geometric.transforms import RandomNodeSplit
from torch_geometric.utils import stochastic_blockmodel_graph

import gnnviz


class Net(nn.Module):
    def __init__(self, features, classes):
        super().__init__()
        self.first = GATv2Conv(features, 8, heads=4, dropout=0.2)
        self.norm = nn.BatchNorm1d(32)
        self.second = TransformerConv(32, 8, heads=2)
        self.classify = nn.Linear(16, classes)

    def forward(self, x, edge_index):
        x = F.elu(self.norm(self.first(x, edge_index)))
        x = F.dropout(x, 0.5, self.training)
        return self.classify(F.elu(self.second(x, edge_index)))


torch.manual_seed(0)
y = torch.arange(3).repeat_interleave(80)  # three communities, with a faint hint of each in the features
edge_index = stochastic_blockmodel_graph([80] * 3, 0.008 + 0.06 * torch.eye(3))
data = RandomNodeSplit(num_val=60, num_test=120)(Data(torch.randn(240, 8) + F.one_hot(y, 8), edge_index, y=y))

model = Net(data.num_features, 3)
optimizer = torch.optim.Adam(model.parameters(), lr=0.005, weight_decay=5e-4)

with gnnviz.Recorder(data, model, name="My attention model") as recorder:
    print(f"Watch it at /train?run={recorder.run.id}", flush=True)
    for _ in range(80):
        optimizer.zero_grad()
        loss = F.cross_entropy(model(data.x, data.edge_index)[data.train_mask], data.y[data.train_mask])
        loss.backward()
        optimizer.step()
        recorder.record(loss)

print(f"Test accuracy: {recorder.run.test:.3f}")
