// Calls a server over TensorFlow Serving's API and KServe's, and prints what came back as JSON: client ADDRESS PHOTO…
// The test generates the packages "inference" and "serving" first.
package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"log"
	"os"

	"client/inference"
	"client/serving"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
)

const pipeline = "multiple_face_recognition"

type tensor struct {
	Shape []int64   `json:"shape"`
	Data  []float32 `json:"data"`
}

type tensors map[string]tensor

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func decode(shape []int64, raw []byte) tensor {
	values := make([]float32, len(raw)/4)
	must(binary.Decode(raw, binary.LittleEndian, values))
	return tensor{shape, values}
}

func predict(client serving.PredictionServiceClient, photo []byte) tensors {
	input := &serving.TensorProto{
		Dtype:       serving.DataType_DT_STRING,
		TensorShape: &serving.TensorShapeProto{Dim: []*serving.TensorShapeProto_Dim{{Size: 1}}},
		StringVal:   [][]byte{photo},
	}
	response := must(client.Predict(context.Background(), &serving.PredictRequest{
		ModelSpec: &serving.ModelSpec{Name: pipeline, SignatureName: "serving_default"},
		Inputs:    map[string]*serving.TensorProto{"input": input},
	}))
	outputs := tensors{}
	for name, output := range response.Outputs {
		shape := []int64{}
		for _, side := range output.TensorShape.Dim {
			shape = append(shape, side.Size)
		}
		outputs[name] = decode(shape, output.TensorContent)
	}
	return outputs
}

func infer(client inference.GRPCInferenceServiceClient, files [][]byte, raw ...[]byte) (tensors, error) {
	contents := &inference.InferTensorContents{BytesContents: files}
	response, err := client.ModelInfer(context.Background(), &inference.ModelInferRequest{
		ModelName:        pipeline,
		Inputs:           []*inference.ModelInferRequest_InferInputTensor{{Name: "input", Datatype: "BYTES", Shape: []int64{1}, Contents: contents}},
		RawInputContents: raw,
	})
	outputs := tensors{}
	for i, output := range response.GetOutputs() {
		outputs[output.Name] = decode(output.Shape, response.RawOutputContents[i])
	}
	return outputs, err
}

func main() {
	connection := must(grpc.NewClient(os.Args[1], grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy()))
	defer connection.Close()
	tfs, kserve := serving.NewPredictionServiceClient(connection), inference.NewGRPCInferenceServiceClient(connection)

	photos := map[string][]tensors{}
	var both error
	for _, path := range os.Args[2:] {
		photo := must(os.ReadFile(path))
		raw := append(binary.LittleEndian.AppendUint32(nil, uint32(len(photo))), photo...)
		photos["tfs"] = append(photos["tfs"], predict(tfs, photo))
		photos["contents"] = append(photos["contents"], must(infer(kserve, [][]byte{photo})))
		photos["raw"] = append(photos["raw"], must(infer(kserve, nil, raw)))
		_, both = infer(kserve, [][]byte{photo}, raw)
	}

	spec := &serving.ModelSpec{Name: pipeline}
	metadata := must(tfs.GetModelMetadata(context.Background(), &serving.GetModelMetadataRequest{ModelSpec: spec, MetadataField: []string{"signature_def"}}))
	states := must(serving.NewModelServiceClient(connection).GetModelStatus(context.Background(), &serving.GetModelStatusRequest{ModelSpec: spec}))
	must(0, json.NewEncoder(os.Stdout).Encode(map[string]any{
		"photos":   photos,
		"both":     status.Code(both).String(),
		"metadata": json.RawMessage(must(protojson.MarshalOptions{EmitUnpopulated: true}.Marshal(metadata))),
		"state":    states.ModelVersionStatus[0].State.String(),
	}))
}
