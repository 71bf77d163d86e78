// Calls a server with grpc-go, and prints what came of each call as JSON: client ADDRESS TOKEN PHOTO BLANK.
// The test generates the package "inference" first.
package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"log"
	"os"
	"time"

	pb "client/inference"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

type tensor struct {
	Shape []int64 `json:"shape"`
	Data  any     `json:"data"`
}

type outcome struct {
	Code    string            `json:"code"`
	Outputs map[string]tensor `json:"outputs"`
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func decode[T float32 | float64](raw []byte) []T {
	values := make([]T, len(raw)/binary.Size(T(0)))
	must(binary.Decode(raw, binary.LittleEndian, values))
	return values
}

func request(model, name, datatype string, shape []int64, contents *pb.InferTensorContents, raw ...[]byte) *pb.ModelInferRequest {
	input := &pb.ModelInferRequest_InferInputTensor{Name: name, Datatype: datatype, Shape: shape, Contents: contents}
	return &pb.ModelInferRequest{ModelName: model, Inputs: []*pb.ModelInferRequest_InferInputTensor{input}, RawInputContents: raw}
}

func main() {
	connection := must(grpc.NewClient(os.Args[1], grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy()))
	defer connection.Close()
	client := pb.NewGRPCInferenceServiceClient(connection)
	anonymous := context.Background()
	known := metadata.AppendToOutgoingContext(anonymous, "authorization", "Bearer "+os.Args[2])

	infer := func(ctx context.Context, request *pb.ModelInferRequest, options ...grpc.CallOption) outcome {
		response, err := client.ModelInfer(ctx, request, options...)
		outputs := map[string]tensor{}
		for i, output := range response.GetOutputs() {
			switch raw := response.RawOutputContents[i]; output.Datatype {
			case "FP32":
				outputs[output.Name] = tensor{output.Shape, decode[float32](raw)}
			case "FP64":
				outputs[output.Name] = tensor{output.Shape, decode[float64](raw)}
			}
		}
		return outcome{status.Code(err).String(), outputs}
	}
	picture := func(contents *pb.InferTensorContents, raw ...[]byte) *pb.ModelInferRequest {
		return request("faces", "image", "BYTES", []int64{1}, contents, raw...)
	}
	numbers := func(contents *pb.InferTensorContents, raw ...[]byte) *pb.ModelInferRequest {
		return request("affine", "x", "FP32", []int64{1, 3}, contents, raw...)
	}

	photo := must(os.ReadFile(os.Args[3]))
	rawPhoto := append(binary.LittleEndian.AppendUint32(nil, uint32(len(photo))), photo...)
	floats := &pb.InferTensorContents{Fp32Contents: []float32{1, 2, 3}}
	rawFloats := must(binary.Append(nil, binary.LittleEndian, floats.Fp32Contents))
	results := map[string]any{
		"health":     must(grpc_health_v1.NewHealthClient(connection).Check(anonymous, &grpc_health_v1.HealthCheckRequest{})).Status.String(),
		"photo":      infer(known, picture(&pb.InferTensorContents{BytesContents: [][]byte{photo}})),
		"rawPhoto":   infer(known, picture(nil, rawPhoto)),
		"blank":      infer(known, picture(&pb.InferTensorContents{BytesContents: [][]byte{must(os.ReadFile(os.Args[4]))}})),
		"floats":     infer(known, numbers(floats)),
		"rawFloats":  infer(known, numbers(nil, rawFloats)),
		"compressed": infer(known, numbers(floats), grpc.UseCompressor(gzip.Name)),
		"both":       infer(known, numbers(floats, rawFloats)),
		"noToken":    infer(anonymous, picture(nil, make([]byte, 20e6))),
		"tooLarge":   infer(known, picture(nil, make([]byte, 40e6))),
	}
	hurried, cancel := context.WithTimeout(known, 100*time.Millisecond)
	defer cancel()
	results["late"] = infer(hurried, request("echo", "wait", "FP64", []int64{1}, &pb.InferTensorContents{Fp64Contents: []float64{600000}}))
	os.Stdout.Write(must(json.Marshal(results)))
}
