"""A pvpython client gets the serial result from a pvserver of three ranks, over loopback."""

import os
import shlex
import socket
import subprocess

import distributed
import support
from distributed import assert_serial, collect, create, serial, source, whole
from halos import BOTH
from paraview import servermanager, simple
from pieces import Delivery

CASES = [
    (Delivery(), "Convolution", {**BOTH, "BoundaryX": "Periodic", "BoundaryY": "Crop"}),
    (Delivery("rectilinear", container="vtkMultiBlockDataSet", local=True), "Convolution", BOTH),
    (Delivery(split="uneven", blanked=True), "SubfilterStress", {"Velocity": ["POINTS", "v"]}),
]


class Server(support.TestCase):
    expected = None

    @classmethod
    def setUpClass(cls):
        with support.scratch_pipeline():
            cls.expected = [
                serial(create(name, whole(d), **settings)) for d, name, settings in CASES
            ]
        cls.connect()
        support.load_plugin()

    @classmethod
    def connect(cls):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = shlex.split(os.environ["PARACONV_SERVER_COMMAND"])
        server = subprocess.Popen(
            [*command, f"--server-port={port}"], stdout=subprocess.PIPE, text=True
        )
        cls.addClassCleanup(server.stdout.close)
        cls.addClassCleanup(server.wait, 60)
        cls.addClassCleanup(server.terminate)
        if not any("Accepting connection" in line for line in server.stdout):
            raise RuntimeError("pvserver ended before it listened")
        simple.Disconnect()
        simple.Connect("127.0.0.1", port)
        cls.addClassCleanup(simple.Disconnect)

    def test_results_are_the_serial_ones(self):
        self.assertEqual(servermanager.ActiveConnection.GetNumberOfDataPartitions(), 3)
        for (delivery, name, settings), expected in zip(CASES, self.expected, strict=True):
            with self.subTest(delivery):
                blocks = collect(create(name, source(delivery), **settings), ghosts=1)
                assert_serial(blocks, expected, ghosts=1)

    def test_the_client_sees_the_report_of_every_rank(self):
        proxy = create("Convolution", source(Delivery()), **BOTH)
        proxy.UpdatePipeline()
        lines = support.report(servermanager.Fetch(proxy, 0))
        self.assertEqual([line.split(";")[0] for line in lines], ["rank 0", "rank 1", "rank 2"])

    def test_an_error_on_one_rank_leaves_the_server_working(self):
        proxy = create("Convolution", source(Delivery(lacks_f=2)), PointDataArrays=["f"])
        with support.capture():
            self.assertEqual(collect(proxy), [])
        proxy.PointDataArrays = ["rho"]
        self.assertEqual(["rho_filtered" in b.arrays[0] for b in collect(proxy)], [True] * 3)


distributed.main()
