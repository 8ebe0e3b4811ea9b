"""Stores two patterns in a hopnet cluster, and recalls each from a damaged copy.

    python recall.py --server 127.0.0.1:7400

It needs the stubs that docs/clients.md generates.
"""

import argparse
import uuid
from pathlib import Path

import grpc
from hopnet.v1 import api_pb2, api_pb2_grpc, net_pb2, recall_pb2

NET = "example-python"
PATTERNS = ["1111111100000000", "1010101010101010"]
PROBES = ["0111111100000001", "1010101010100110"]


def connect(server: str, tls_dir: Path | None) -> grpc.Channel:
    if tls_dir is None:
        return grpc.insecure_channel(server)
    credentials = grpc.ssl_channel_credentials(
        root_certificates=(tls_dir / "ca.crt").read_bytes(),
        private_key=(tls_dir / "tls.key").read_bytes(),
        certificate_chain=(tls_dir / "tls.crt").read_bytes(),
    )
    # Every coordinator's certificate has this name, whatever its address.
    name = ("grpc.ssl_target_name_override", "hopnet.internal")
    return grpc.secure_channel(server, credentials, [name])


def pack(pattern: str) -> bytes:
    """Returns eight neurons to a byte, neuron 0 lowest."""
    return int(pattern[::-1], 2).to_bytes((len(pattern) + 7) // 8, "little")


def create(api: api_pb2_grpc.HopnetServiceStub) -> None:
    spec = net_pb2.NetSpec(neurons=len(PATTERNS[0]), memory=net_pb2.Memory(rule=net_pb2.RULE_HEBB))
    header = api_pb2.PutNetHeader(name=NET, operation=str(uuid.uuid4()), create=spec)
    chunks = [net_pb2.Chunk(part=net_pb2.PART_PATTERNS, data=pack(p)) for p in PATTERNS]
    requests = [api_pb2.PutNetRequest(header=header)]
    requests += [api_pb2.PutNetRequest(chunk=chunk) for chunk in chunks]
    api.PutNet(iter(requests))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="127.0.0.1:7400", help="the coordinator")
    parser.add_argument("--tls-dir", type=Path, help="the client folder that hopctl certs wrote")
    args = parser.parse_args()

    with connect(args.server, args.tls_dir) as channel:
        api = api_pb2_grpc.HopnetServiceStub(channel)
        create(api)
        reply: recall_pb2.RecallResponse = api.Recall(recall_pb2.RecallRequest(net=NET, probes=PROBES))
        for probe, run in zip(PROBES, reply.runs, strict=True):
            print(f"{probe} -> {run.state}, pattern {run.nearest.index}, energy {run.energy:g}")
        api.DeleteNet(api_pb2.DeleteNetRequest(name=NET))


if __name__ == "__main__":
    main()
