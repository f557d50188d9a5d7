package dev.sanityeval.cluster;

import io.grpc.CallOptions;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.temporal.api.workflowservice.v1.WorkflowServiceGrpc;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;

/** Stands before a Temporal server, and demands TLS, a client's certificate and an API key. */
final class Guard implements AutoCloseable {
  static final String KEY = "dummy-key-of-the-temporal-server";

  private final ManagedChannel behind;
  private final io.grpc.Server server;

  /**
   * @param folder has cert.pem and key.pem, which serve both ends
   */
  Guard(String temporal, Path folder) throws IOException {
    behind = Grpc.newChannelBuilder(temporal, InsecureChannelCredentials.create()).build();
    File certificate = folder.resolve("cert.pem").toFile();
    NettyServerBuilder builder =
        NettyServerBuilder.forAddress(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            TlsServerCredentials.newBuilder()
                .keyManager(certificate, folder.resolve("key.pem").toFile())
                .trustManager(certificate)
                .clientAuth(TlsServerCredentials.ClientAuth.REQUIRE)
                .build());
    var service =
        io.grpc.ServerServiceDefinition.builder(WorkflowServiceGrpc.getServiceDescriptor());
    WorkflowServiceGrpc.getServiceDescriptor()
        .getMethods()
        .forEach(method -> service.addMethod(relay(method)));
    server = builder.addService(service.build()).build().start();
  }

  private <Q, A> ServerMethodDefinition<Q, A> relay(MethodDescriptor<Q, A> method) {
    ServerCallHandler<Q, A> onward =
        ServerCalls.asyncUnaryCall((request, answer) ->
            ClientCalls.asyncUnaryCall(
                behind.newCall(method, CallOptions.DEFAULT), request, answer));
    return ServerMethodDefinition.create(
        method,
        (call, headers) -> {
          if (("Bearer " + KEY)
              .equals(
                  headers.get(
                      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER)))) {
            return onward.startCall(call, headers);
          }
          call.close(Status.UNAUTHENTICATED.withDescription("no such key"), new Metadata());
          return new ServerCall.Listener<>() {};
        });
  }

  String address() {
    return "127.0.0.1:" + server.getPort();
  }

  @Override
  public void close() {
    server.shutdownNow();
    behind.shutdownNow();
  }
}
